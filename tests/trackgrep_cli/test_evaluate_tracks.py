import json

import pytest

from tests.painted import WALKERS, add_walkers

pytest.importorskip("trackeval", reason="the `evaluate` extra is not installed")


def write_mot(path, later=0):
    lines = [
        f"{frame + 1 + later},{number},{left},{top},{right - left},{bottom - top},1,-1,-1,-1\n"
        for number, walker in enumerate(WALKERS, 1)
        for frame, (left, top, right, bottom) in zip(walker.frames, walker.boxes, strict=True)
    ]
    path.write_text("".join(lines))
    return path


@pytest.fixture(autouse=True)
def _walkers(sqlite_archive):
    add_walkers(sqlite_archive)


def test_the_true_tracks_score_one(cli, tmp_path):
    truth = write_mot(tmp_path / "gt.txt")
    scores = json.loads(cli("evaluate", "tracks", truth, "--json").out)
    assert (scores["hota"], scores["followed"], scores["movers"]) == (pytest.approx(1), 4, 4)
    assert "4 of 4" in cli("evaluate", "tracks", truth).out


def test_a_video_may_be_a_piece_of_what_the_truth_covers(cli, tmp_path):
    truth = write_mot(tmp_path / "gt.txt", later=500)
    assert "no box in any frame" in cli("evaluate", "tracks", truth).err
    outcome = cli("evaluate", "tracks", truth, "--skip-frames", 500, "--json")
    assert json.loads(outcome.out)["idf1"] == 1


def test_cvml_is_read(cli, tmp_path):
    frames = "".join(
        f'<frame number="{frame}"><objectlist><object id="0">'
        f'<box xc="{left + 8}" yc="{top + 20}" w="16" h="40"/></object></objectlist></frame>'
        for frame, (left, top, _, _) in zip(WALKERS[0].frames, WALKERS[0].boxes, strict=True)
    )
    (tmp_path / "gt.xml").write_text(f"<dataset>{frames}</dataset>")
    scores = json.loads(cli("evaluate", "tracks", tmp_path / "gt.xml", "--json").out)
    assert (scores["followed"], scores["motp"]) == (1, pytest.approx(1, abs=0.001))


def test_among_several_videos_the_truths_name_chooses(cli, sqlite_archive, tmp_path):
    sqlite_archive.import_tracks(write_mot(tmp_path / "gate.txt"), "yard", size=(320, 240))
    assert "--video" in cli("evaluate", "tracks", write_mot(tmp_path / "gt.txt")).err
    assert cli("evaluate", "tracks", tmp_path / "gt.txt", "--video", "gate.txt").status == 0
    assert cli("evaluate", "tracks", tmp_path / "gate.txt").status == 0


@pytest.mark.parametrize("text", ["track,frame,x,y\n1,1,5,5\n", "1,-1,5,5,10,20,0.9,-1,-1,-1\n"])
def test_points_or_detections_are_no_truth(cli, tmp_path, text):
    (tmp_path / "gt.txt").write_text(text)
    outcome = cli("evaluate", "tracks", tmp_path / "gt.txt")
    assert (outcome.status, "gt.txt: the truth needs a box and an id" in outcome.err) == (2, True)


def test_the_truth_of_a_larger_picture_is_refused(cli, tmp_path):
    (tmp_path / "gt.txt").write_text("1,1,700,500,30,80,1,-1,-1,-1\n")
    assert "outside the 320x240 picture" in cli("evaluate", "tracks", tmp_path / "gt.txt").err

from tests import painted


def test_clip_writes_the_file_and_prints_its_name(cli, sqlite_archive, tmp_path):
    painted.add_walkers(sqlite_archive, painted.write_video(tmp_path / "hall.mp4"))
    output = tmp_path / "out.mp4"
    outcome = cli("clip", 1, "-o", output, "--start", 3, "--end", 4, "--lead-in", 0)
    assert (outcome.status, outcome.out) == (0, f"{output}\n")
    assert painted.numbers_in(output) == list(range(75, 126))


def test_each_mistake_gets_one_line(cli, sqlite_archive, tmp_path):
    painted.add_walkers(sqlite_archive)
    painted.add_walkers(sqlite_archive, painted.write_video(tmp_path / "in" / "yard.mp4"), "yard")
    for arguments, message in [
        ((99, "-o", tmp_path / "out.mp4"), "no track 99"),
        ((1, "-o", tmp_path / "out.mp4"), "has no footage"),
        ((6, "-o", tmp_path / "absent" / "out.mp4"), "no folder"),
        ((6, "-o", tmp_path / "out.gif"), "name it .mp4"),
    ]:
        outcome = cli("clip", *arguments)
        assert outcome.status != 0
        assert message in outcome.err
        assert outcome.err.count("\n") == 1
    assert not list(tmp_path.glob("*.mp4"))

import numpy as np
import pytest

from indexer.pipeline.join import join as join_chunks
from indexer.pipeline.track import Chunk, ChunkTracks
from trackcore.appearance import UNKNOWN
from trackcore.track import Trajectory

FIRST, SECOND, THIRD = Chunk(0, 108), Chunk(100, 208), Chunk(200, 300)


def moving(*stops, row=0.5):
    """Through (seconds, x), at five points a second."""
    times = np.arange(stops[0][0] * 5, stops[-1][0] * 5 + 1) / 5
    xs = np.interp(times, *np.transpose(stops))
    boxes = np.column_stack([xs, xs * 0, xs, xs * 0]) + np.array([-0.03, row - 0.2, 0.03, row])
    return Trajectory(times, boxes, np.ones(len(times), bool))


def seen_by(chunk, *trajectories):
    parts = (t[(t.times >= chunk.start) & (t.times <= chunk.end)] for t in trajectories)
    seen = [part for part in parts if len(part.times)]
    return ChunkTracks(chunk, 1.0, seen, [UNKNOWN] * len(seen))


def join(chunks):
    return [track.trajectory for track in join_chunks(chunks)]


@pytest.mark.parametrize("start", range(84, 112, 3))
def test_walks_come_out_whole_wherever_the_seam_cuts_them(start):
    walks = [moving((start, 0.1), (start + 12, 0.9)), moving((start + 1, 0.9), (start + 14, 0.1))]
    joined = join([seen_by(FIRST, *walks), seen_by(SECOND, *walks[::-1])])
    assert len(joined) == len(walks)
    for found, walk in zip(joined, walks, strict=True):
        assert np.array_equal(found.times, walk.times)
        assert np.array_equal(found.boxes, walk.boxes)


def test_a_whole_chunk_spent_standing_is_part_of_the_track():
    walk = moving((80, 0.1), (90, 0.5), (220, 0.5), (230, 0.9))
    (joined,) = join([seen_by(chunk, walk) for chunk in (FIRST, SECOND, THIRD)])
    assert np.array_equal(joined.times, walk.times)


def test_what_one_chunk_takes_for_background_is_resumed_when_it_leaves():
    arrival, departure = moving((80, 0.1), (90, 0.5), (108, 0.5)), moving((150, 0.51), (160, 0.9))
    passer = moving((120, 0.1), (130, 0.9))
    waiter, other = join([seen_by(FIRST, arrival), seen_by(SECOND, passer, departure)])
    assert waiter.times[[0, -1]].tolist() == [80, 160]
    assert waiter.at(np.array([140.0])).path[0, 0] == pytest.approx(0.5)
    assert np.array_equal(other.times, passer.times)


def test_one_who_waits_briefly_at_a_door_is_not_the_next_to_come_out():
    walks = moving((10, 0.1), (20, 0.5), (30, 0.5)), moving((50, 0.5), (60, 0.9))
    assert len(join([seen_by(FIRST, *walks)])) == 2


def test_only_what_travels_is_kept():
    still, u_turn = moving((5, 0.5), (50, 0.505)), moving((5, 0.1), (9, 0.4), (13, 0.1))
    (kept,) = join([seen_by(FIRST, still, u_turn)])
    assert kept.times[-1] == 13


def test_a_few_steps_are_kept_only_where_the_video_cuts_them_short():
    brief = [moving((start, 0.4), (start + 0.8, 0.49)) for start in (0, 50, 107)]
    assert [t.times[0] for t in join([seen_by(FIRST, *brief)])] == [0, 107]


def test_a_twig_that_sways_is_dropped_and_a_short_u_turn_is_not():
    twig = moving(*((5 + 2 * n, 0.4 + 0.12 * (n % 2)) for n in range(8)))
    u_turn = moving((50, 0.4), (52, 0.52), (54, 0.4))
    assert [t.times[0] for t in join([seen_by(FIRST, twig, u_turn)])] == [50]


@pytest.mark.parametrize(("side", "count"), [(0.02, 1), (0.06, 0)])
def test_a_box_whose_sides_jump_is_kept_if_it_goes_straight_for_many_sizes(side, count):
    times = np.arange(50, 52, 0.2)
    halves = side / 2 * (1 + 0.2 * (np.arange(10) % 2))[:, None] * (-1, -1, 1, 1)
    boxes = np.linspace((0.4, 0.5) * 2, (0.52, 0.5) * 2, 10) + halves
    assert len(join([seen_by(FIRST, Trajectory(times, boxes, np.ones(10, bool)))])) == count

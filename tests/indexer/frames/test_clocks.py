"""A burnt-in clock is found, and nothing that travels is taken for one."""

import itertools

import numpy as np
import pytest

from indexer.frames.clocks import ClockFinder
from indexer.frames.ignored_areas import outside

ROWS, COLUMNS = 72, 96


def clocks_in(cells, levels, seconds=1, *, is_tick=True):
    """Each of the cells changes in turn, by so many levels."""
    finder, thumbnail = ClockFinder(0.12, 5), np.full((ROWS * 3 // 2, COLUMNS), 100, np.uint8)
    for number, cell in enumerate(cells):
        after = thumbnail.copy()
        after[cell] = 100 + levels * (thumbnail[cell] == 100)
        finder.note(thumbnail, after, number * seconds, is_tick=is_tick)
        finder.end_group()
        thumbnail = after
    return finder.clocks()


@pytest.mark.parametrize("levels", [3, 40])
def test_four_ticks_show_a_clock_though_no_cell_has_them_all(levels):
    clocks = clocks_in([(3, 20), (3, 21)] * 2, levels)
    places = (np.array([(20, 3), (21, 3), (18, 3), (24, 3), (20, 6)]) + 0.5) / (COLUMNS, ROWS)
    assert outside(places, clocks).tolist() == [False, False, False, True, True]


@pytest.mark.parametrize(("seconds", "count"), [(2, 0), (5, 1)])
def test_unless_the_packets_show_ticks_a_clock_has_to_outlast_any_walker(seconds, count):
    assert len(clocks_in([(3, 20)] * 12, 40, seconds, is_tick=False)) == count


def test_what_only_darkens_a_cell_for_a_minute_is_no_clock():
    finder, thumbnail = ClockFinder(0.12, 5), np.full((ROWS * 3 // 2, COLUMNS), 200, np.uint8)
    for time in range(0, 60, 3):
        before = thumbnail.copy()
        thumbnail[3, 20] -= 6
        finder.note(before, thumbnail, time, is_tick=False)
        finder.end_group()
    assert finder.candidates()
    assert finder.clocks() == ()


def test_what_flickers_in_the_middle_of_the_picture_is_no_clock():
    assert clocks_in([(30, 20)] * 8, 40) == ()


def test_what_creeps_along_the_caption_is_no_clock():
    assert clocks_in([(3, 20 + step // 2) for step in range(16)], 40) == ()


def test_three_flickering_places_are_no_clocks():
    assert clocks_in(itertools.islice(itertools.cycle([(3, 9), (3, 40), (68, 9)]), 12), 40) == ()

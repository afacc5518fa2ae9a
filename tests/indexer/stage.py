"""Rendered scenes with known walkers, and the whole of tracking run on them in this process."""

from dataclasses import dataclass

import cv2
import numpy as np

from indexer.pipeline.join import join
from indexer.pipeline.settings import Settings
from indexer.pipeline.survey import survey
from indexer.pipeline.track import plan_chunks, track_chunk
from trackcore.footage.reader import Footage
from trackcore.footage.writer import write_h264

WIDTH, HEIGHT = 256, 192
RED, BLUE, GREEN = (170, 30, 30), (30, 50, 160), (20, 110, 40)


@dataclass(frozen=True)
class Walker:
    """A figure with a head and legs, whose feet pass through `stops` of (seconds, x, y)."""

    stops: tuple
    colour: tuple = RED
    tall: int = 44

    @property
    def span(self):
        return self.stops[0][0], self.stops[-1][0]

    def feet(self, times):
        seconds, xs, ys = np.transpose(self.stops)
        return np.stack([np.interp(times, seconds, xs), np.interp(times, seconds, ys)], axis=-1)

    def draw(self, picture, time):
        if not self.span[0] <= time <= self.span[1]:
            return
        foot = self.feet(time) * (WIDTH, HEIGHT)
        stride = 0.1 + 0.05 * np.sin(foot.sum() / 4)

        def at(across, up):
            return np.rint(foot + np.multiply((across, -up), self.tall)).astype(int).tolist()

        for side in (-1, 1):
            cv2.line(picture, at(side * 0.05, 0.5), at(side * stride, 0.04), (40, 40, 50), 3)
        cv2.rectangle(picture, at(-0.15, 0.83), at(0.15, 0.45), self.colour, cv2.FILLED)
        cv2.circle(picture, at(0, 0.91), round(0.08 * self.tall), (70, 45, 30), cv2.FILLED)

    def is_followed_by(self, trajectory):
        """Whether the trajectory is at its feet nearly all the while that it is in the picture."""
        times = np.linspace(*self.span, 400)
        times = times[((self.feet(times) > 0.04) & (self.feet(times) < 0.96)).all(axis=1)]
        misses = np.hypot(*((trajectory.at(times).path - self.feet(times)) * (WIDTH, HEIGHT)).T)
        covered = (times >= trajectory.times[0]) & (times <= trajectory.times[-1])
        return np.mean(covered & (misses < self.tall / 4)) > 0.92


def across(start, end, row=0.7, colour=RED, backwards=False):
    xs = (1.05, -0.05) if backwards else (-0.05, 1.05)
    return Walker(((start, xs[0], row), (end, xs[1], row)), colour)


def floor(seed=0):
    tiles = np.random.default_rng(seed).integers(120, 200, (12, 16, 1), np.uint8).repeat(3, axis=2)
    return cv2.resize(tiles, (WIDTH, HEIGHT), interpolation=cv2.INTER_NEAREST)


def film(path, walkers, times, *, effect=None, view=0):
    """`times` is each frame's, or a length in seconds at 10 fps."""
    times = np.arange(times * 10) / 10 if np.isscalar(times) else times
    empty = floor(view)
    grain = np.random.default_rng(0).integers(0, 4, (5, HEIGHT, WIDTH, 3), np.uint8)

    def pictures():
        for number, time in enumerate(times):
            picture = empty.copy()
            for walker in sorted(walkers, key=lambda each: each.feet(time)[1]):
                walker.draw(picture, time)
            picture = effect(picture, time) if effect else picture
            yield float(time), cv2.add(picture, grain[number % len(grain)])

    write_h264(path, pictures())
    return path


def tracks_in(path, neighbours=(), ignored_areas=(), **settings):
    footage, settings = Footage.open(path), Settings(**settings)
    surveys = [survey(footage), *(survey(Footage.open(other)) for other in neighbours)]
    chunks = plan_chunks(footage, settings.parameters.chunks)
    tracked = [track_chunk(footage, chunk, surveys, settings, ignored_areas) for chunk in chunks]
    return [track.trajectory for track in join(tracked, settings.parameters)]


def assert_followed(walkers, trajectories):
    """One trajectory for each walker, and no other."""
    followers = [[i for i, t in enumerate(trajectories) if w.is_followed_by(t)] for w in walkers]
    spans = [(t.times[[0, -1]].round(1), t.path[[0, -1]].round(2)) for t in trajectories]
    assert sorted(followers) == [[i] for i in range(len(walkers))], spans
    assert len(trajectories) == len(walkers), spans

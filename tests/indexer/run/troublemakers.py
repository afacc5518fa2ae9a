"""Detectors that fail as a decoder may, on the videos whose picture is dark."""

import os

from indexer.detect import DETECTORS


class Troublemaker:
    def detect(self, frames, scene):
        def watched():
            for frame in frames:
                if frame.rgb(16, 16).mean() < 120:
                    self.misbehave()
                yield frame

        return DETECTORS.build("background").detect(watched(), scene)


class Crashing(Troublemaker):
    def misbehave(self):
        os._exit(139)


class Raising(Troublemaker):
    def misbehave(self):
        print("this must not reach the pipe")
        raise ZeroDivisionError("in my detector")

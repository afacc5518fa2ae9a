"""A rendered road junction, seen from above, whose lights hold each queue for two minutes."""

from dataclasses import dataclass

import cv2
import numpy as np

from trackcore.footage.writer import write_h264

WIDTH, HEIGHT, FPS = 480, 360, 10
RED_SECONDS = 120

_CENTRE = np.array([WIDTH, HEIGHT]) / 2
_HEADINGS = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
_TOP_SPEED, _ACCELERATION = 70, 30
_STOP_LINE = -34


@dataclass
class Car:
    lane: int
    length: float
    colour: list
    front: float
    """Pixels along its lane from the middle of the junction."""
    speed: float = _TOP_SPEED


def write_junction(path, seconds, gap=4, seed=0):
    """Write the video, and return how many cars crossed in it.

    Args:
        gap: pixels between cars in a queue. Below 0 they overlap, as in a low view.
    """
    random = np.random.default_rng(seed)
    road, lanes, crossed = _road(random), [[] for _ in _HEADINGS], set()
    grain = random.integers(0, 5, (7, HEIGHT, WIDTH, 3), np.uint8)

    def pictures():
        for frame in range(seconds * FPS):
            time, picture = frame / FPS, road.copy()
            for lane, cars in enumerate(lanes):
                if time < seconds - 10 and random.random() < 1 / (32 * FPS):
                    cars.append(_arrival(lane, cars, random))
                _drive(cars, gap, is_red=(time // RED_SECONDS + lane) % 2 == 0)
                for number, car in enumerate(cars):
                    _draw(picture, car)
                    if car.front > 60:
                        crossed.add((lane, number))
            yield time, cv2.add(picture, grain[frame % len(grain)])

    write_h264(path, pictures())
    return len(crossed)


def _road(random):
    picture = np.full((HEIGHT, WIDTH, 3), (84, 118, 70), np.uint8)
    picture[HEIGHT // 2 - 28 : HEIGHT // 2 + 28] = picture[:, WIDTH // 2 - 28 : WIDTH // 2 + 28] = (
        96
    )
    for heading in _HEADINGS:
        for start in range(40, WIDTH // 2, 24):
            ends = (_CENTRE + np.outer([start, start + 12], heading)).astype(int)
            cv2.line(picture, *ends, (220, 220, 220))
    return cv2.add(picture, cv2.blur(random.integers(0, 24, picture.shape, np.uint8), (3, 3)))


def _arrival(lane, cars, random):
    length = 52 if random.random() < 0.1 else random.uniform(28, 36)
    front = min([-WIDTH / 2, *(car.front - car.length - 60 for car in cars[-1:])])
    paints = [(235, 235, 235), (30, 30, 34), (160, 162, 168), (170, 40, 36), (40, 70, 150)]
    return Car(lane, length, paints[random.integers(len(paints))], front)


def _drive(cars, gap, is_red):
    limit = np.inf
    for car in cars:
        can_stop = _STOP_LINE - car.front >= car.speed**2 / (6 * _ACCELERATION) - 0.01
        room = max((min(limit, _STOP_LINE) if is_red and can_stop else limit) - car.front, 0)
        safe = min(np.sqrt(2 * _ACCELERATION * room), room * 1.5)
        car.speed = min(car.speed + _ACCELERATION / FPS, _TOP_SPEED, safe)
        car.front += car.speed / FPS
        limit = car.front - car.length - gap


def _draw(picture, car):
    if abs(car.front) > WIDTH:
        return
    along = _HEADINGS[car.lane]
    across = along[::-1] * (-1, 1)
    glass = (44, 54, 66)
    for first, last, half, colour in (
        (0, 1, 8, car.colour),
        (0.24, 0.38, 6, glass),
        (0.74, 0.84, 6, glass),
    ):
        corners = [
            _CENTRE + (car.front - share * car.length) * along + (14 + side) * across
            for share, side in ((first, -half), (last, half))
        ]
        cv2.rectangle(
            picture, *np.rint(np.multiply(corners, 16)).astype(int), colour, -1, cv2.LINE_AA, 4
        )

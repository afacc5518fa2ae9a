"""A rendered yard in which people walk along the top and carts roll along the bottom."""

import cv2
import numpy as np

from tests.indexer import stage

SECONDS = 14
SHIRTS = (stage.RED, stage.BLUE, stage.GREEN, stage.BLUE)
PAINTS = (stage.BLUE, stage.GREEN, stage.RED, stage.GREEN)
WALKERS = [stage.across(3 * n, 3 * n + 4, 0.4, shirt) for n, shirt in enumerate(SHIRTS)]
CARTS = [stage.across(3 * n, 3 * n + 4, 0.85, paint, True) for n, paint in enumerate(PAINTS)]
_CART_BOX, _WALKER_BOX = np.array([-22, -20, 22, 0]), np.array([-8, -44, 8, 0])


def film(path, view=0):
    def with_carts(picture, time):
        for cart in (cart for cart in CARTS if cart.span[0] <= time <= cart.span[1]):
            left, top, right, bottom = (_feet(cart, time) + _CART_BOX).astype(int).tolist()
            cv2.rectangle(picture, (left, top), (right, bottom), cart.colour, cv2.FILLED)
        return picture

    return stage.film(path, WALKERS, SECONDS, effect=with_carts, view=view)


def true_boxes():
    """The arguments of `add_tracks`: the people, and then the carts."""
    rows = [
        (number, frame, *_feet(mover, frame / 10) + (_CART_BOX if mover in CARTS else _WALKER_BOX))
        for number, mover in enumerate(WALKERS + CARTS)
        for frame in range(mover.span[0] * 10 + 4, mover.span[1] * 10 - 4)
    ]
    table = np.array(rows)
    return table[:, 0].astype(int), table[:, 1] + 1, table[:, 2:]


def truth(archive, **filters):
    """The ids of the people's tracks and of the carts', in order of time."""
    matches = archive.search(limit=100, **filters).matches
    people = [match.track for match in matches if match.path[0][1] < 0.6]
    return people, [match.track for match in matches if match.track not in people]


def _feet(mover, time):
    return np.tile(mover.feet(time) * (stage.WIDTH, stage.HEIGHT), 2)

"""Where names go on a picture, so that none covers another or a room."""

import numpy as np

from palace_gym.compiled import Floats

# Below comes first, then above, beside and at the corners.
_SIDES = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)])
_RINGS = 5


def place_labels(anchors: Floats, sizes: Floats, rooms: Floats, lanes: Floats, frame: Floats) -> Floats:
    """The centre of each label, or NaN where it has no room. Earlier labels choose first.

    A box is its centre and its half sizes: `anchors` and `rooms` are such boxes, and `frame` is one.
    `sizes` are the labels' half sizes. `lanes` are points that a label had better not cover.
    """
    taken = rooms
    centres = np.full((len(anchors), 2), np.nan)
    for number, (anchor, size) in enumerate(zip(anchors, sizes, strict=True)):
        gaps = size[1] * (0.3 + 2 * np.arange(_RINGS))
        choices = (anchor[:2] + _SIDES * (anchor[2:] + size + gaps[:, None, None])).reshape(-1, 2)
        is_free = ~(abs(choices[:, None] - taken[:, :2]) < taken[:, 2:] + size).all(axis=2).any(axis=1)
        is_free &= (abs(choices - frame[:2]) <= frame[2:] - size).all(axis=1)
        if is_free.any():
            covers = (abs(choices[:, None] - lanes) < size).all(axis=2).any(axis=1)
            cost = np.arange(len(choices)) + 1.5 * len(_SIDES) * covers
            centres[number] = choices[np.where(is_free, cost, np.inf).argmin()]
            taken = np.vstack([taken, [*centres[number], *size]])
    return centres

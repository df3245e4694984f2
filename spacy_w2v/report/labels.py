"""Placing labels beside points so that none covers another label or a point."""

from unicodedata import east_asian_width

import numpy as np

from spacy_w2v.report.projection import Points

FONT_SIZE = 12  # pixels, like all sizes here
DOT = 4  # a point's radius, with its margin
STEP = 7  # between the rings of places that are tried around a point
ANGLES = np.array([0, 8, 4, 12, 2, 14, 6, 10, *range(1, 16, 2)]) * np.pi / 8


def width(text: str) -> float:
    """At least the width in Arial and its look-alikes."""

    def ems(letter: str) -> float:
        if letter in "mwMW@%" or east_asian_width(letter) in "WF" or ord(letter) > 0x52F:
            return 1.15
        if letter in "fijlrt.,:;'!|() ":
            return 0.36
        return 0.85 if letter.isupper() or letter in "&æœжмфшщыю" else 0.62

    return FONT_SIZE * sum(map(ems, text)) + 2


def place(
    points: Points, texts: list[str], size: Points, lines: Points
) -> tuple[Points, Points] | None:
    """Each label's centre, and the point of its edge that is nearest to its own point.

    None if they do not fit within `size`. Every label tries one ring before any tries the next,
    and the most crowded points go first. Where it can, a label also keeps off the `lines`,
    (lines, 2 ends, 2).
    """
    count, halves = len(points), np.array([[width(text), FONT_SIZE + 3] for text in texts]) / 2
    centres, extents = np.tile(points, (2, 1)), np.full((2 * count, 2), float(DOT))
    crowds = (np.linalg.norm(points[:, None] - points, axis=2) < 60).sum(1)
    directions = np.stack([np.cos(ANGLES), np.sin(ANGLES)], 1)
    directions /= np.abs(directions).max(1, keepdims=True)
    waiting = np.argsort(-crowds, kind="stable").tolist()
    along = np.linspace(lines[:, 0], lines[:, 1], 60).reshape(-1, 2)
    rings = [(radius, along[:0]) for radius in range(DOT + 1, int(size.min() / 4), STEP)]
    for radius, avoided in [(DOT + 1, along), *rings]:
        for label in [*waiting]:
            half = halves[label]
            tried = points[label] + (half + radius) * directions
            clear = (np.abs(tried[:, None] - centres) >= half + extents).any(2).all(1)
            clear &= (np.abs(tried[:, None] - avoided) >= half).any(2).all(1)
            clear &= ((tried >= half) & (tried <= size - half)).all(1)
            if clear.any():
                centres[count + label], extents[count + label] = tried[clear.argmax()], half
                waiting.remove(label)
        if not waiting:
            return centres[count:], np.clip(
                points, centres[count:] - halves, centres[count:] + halves
            )
    return None

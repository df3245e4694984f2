"""Pictures of an axis, and of a word's neighbours in two aligned spaces."""

from typing import Any

import numpy as np

from spacy_w2v.comparison.associations import axis
from spacy_w2v.embeddings.word_vectors import WordVectors, require_vectors
from spacy_w2v.errors import InputError
from spacy_w2v.io.display import shown
from spacy_w2v.report.charts import (
    BLUE,
    GREY,
    MOST_WORDS,
    ORANGE,
    Spec,
    axis_chart,
    label,
    words_chart,
)
from spacy_w2v.report.projection import project

TRIED_WORDS = 10_000
# Aligned, shared words have about this much of the mean cosine that the best rotation gives them.
ALIGNED = 0.7


def axis_picture(
    vectors: WordVectors, pairs: list[Any], words: list[str], title: str | None
) -> Spec:
    if len(words) > MOST_WORDS:
        raise InputError(f"A picture holds {MOST_WORDS} words, not {len(words):,}. Give fewer.")
    places = axis(vectors, pairs, words)
    first, second = (", ".join(map(label, side[:4])) for side in zip(*places.pairs, strict=True))
    count = len(vectors.replicates)
    note = (
        f"Lines are 95% intervals from {count} replicates."
        if count
        else "Without replicates there are no intervals."
    )
    heading = {"text": shown(title) if title else "Words on an axis", "subtitle": note}
    return axis_chart(places, heading, f"Cosine with the axis from {first} to {second}")


def spaces_picture(
    spaces: tuple[WordVectors, WordVectors],
    names: tuple[str, str],
    around: list[str],
    topn: int,
    method: str,
    title: str | None,
) -> Spec:
    """An arrow leads from each word's place in the first space to that in the second."""
    _check_aligned(*spaces)
    points = [
        (f"{word} ({name})", space.direction(word), color)
        for word in around
        for space, name, color in zip(spaces, names, (BLUE, ORANGE), strict=True)
    ]
    first, second = (
        {
            word: space.direction(word)
            for some in space.most_similar_batch(around, topn)
            for word, _ in some
        }
        for space in spaces
    )
    for word in first | second:
        found = [side[word] for side in (first, second) if word in side]
        points.append(
            (word, np.mean(found, 0), GREY if found[1:] else BLUE if word in first else ORANGE)
        )
    if len(points) > MOST_WORDS:
        raise InputError(f"A picture holds {MOST_WORDS} words, not {len(points):,}. Lower --topn.")
    words, units, colors = map(list, zip(*points, strict=True))
    places, axes, note = project(np.array(units), method)
    key = f"Blue: in {label(names[0])}. Orange: in {label(names[1])}. Grey: in both. {note}"
    heading = {
        "text": shown(title) if title else f"Neighbours of {', '.join(map(label, around[:5]))}",
        "subtitle": key,
    }
    return words_chart(
        words, places, axes, heading, [(2 * n, 2 * n + 1) for n in range(len(around))], colors
    )


def _check_aligned(first: WordVectors, second: WordVectors) -> None:
    """In unaligned spaces every word would seem to have moved."""
    require_vectors(second)
    shared = [word for word in first.words[:TRIED_WORDS] if word in first and word in second]
    if first.dim == second.dim and not shared:
        return
    if first.dim == second.dim:
        left, right = (np.array([*map(one.direction, shared)]) for one in (first, second))
        if np.vdot(left, right) >= ALIGNED * np.linalg.norm(left.T @ right, "nuc"):
            return
    raise InputError("These two sets are not in one space. Rotate one onto the other with `align`.")

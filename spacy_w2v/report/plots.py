"""`plot`: a picture of words, or of the loss curve."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import numpy as np

from spacy_w2v.embeddings.word_vectors import WordVectors, require_vectors
from spacy_w2v.errors import InputError
from spacy_w2v.io.display import shown
from spacy_w2v.io.inputs import PathLike
from spacy_w2v.report.charts import BLUE, MOST_WORDS, ORANGE, Spec, label, loss_chart, words_chart
from spacy_w2v.report.comparisons import axis_picture, spaces_picture
from spacy_w2v.report.pictures import Picture, PictureFile, picture_file
from spacy_w2v.report.projection import project
from spacy_w2v.vocab.lexicon import as_word

DEFAULT_WORDS = 60


def plot(
    vectors: WordVectors,
    path: PathLike | None = None,
    words: Iterable[str] = (),
    *,
    around: str | Iterable[str] = (),
    topn: int = 20,
    pairs: Iterable[tuple[str, str]] = (),
    axis: bool = False,
    beside: WordVectors | None = None,
    names: tuple[str, str] = ("first", "second"),
    method: Literal["pca", "tsne"] = "pca",
    loss: bool = False,
    title: str | None = None,
    force: bool = False,
) -> Picture | PictureFile:
    """Draw `words`, the `topn` neighbours of those `around`, and `pairs` joined by arrows, by
    "pca" or "tsne"; with none of these, the commonest or first words. Or else draw the `loss`.

    With `axis`, the words are placed on the direction that the pairs give, with any intervals.
    With vectors `beside` these, which `align` has put in one space, the words `around` are drawn
    in both, with their neighbours in each, and `names` tell the two apart.

    A notebook shows the result. With a `path` that ends in .png or .svg, it is written there too.
    """
    require_vectors(vectors)
    if isinstance(path, str | os.PathLike):
        picture_file(Path(path), force)
    elif path is not None:
        raise InputError(
            f"path must be a file's name; got {path!r:.60}. Pass words as words=[...]."
        )
    words, around = ([*map(str, [one] if as_word(one) else one)] for one in (words, around))
    pairs = [*pairs]
    if loss:
        if words or around or pairs:
            raise InputError("One picture shows either words or the loss. Make two.")
        if not vectors.losses:
            raise InputError("These vectors have no record of their loss. Use what train wrote.")
        spec = loss_chart(vectors.losses) | ({"title": title} if title else {})
    elif axis:
        if around or beside is not None:
            raise InputError(
                "An axis shows the words that you name. Leave out --around and --beside."
            )
        spec = axis_picture(vectors, pairs, words, title)
    elif beside is not None:
        if words or pairs or not around:
            raise InputError(
                "Two spaces are drawn around a word. Give --around, and no other words."
            )
        spec = spaces_picture((vectors, beside), names, around, topn, method, title)
    else:
        spec = _words(vectors, words, around, topn, pairs, method, title)
    return Picture(spec) if path is None else Picture(spec).save(path, force=force)


def _words(
    vectors: WordVectors,
    words: list[str],
    around: list[str],
    topn: int,
    pairs: list[tuple[str, str]],
    method: str,
    title: str | None,
) -> Spec:
    for pair in pairs:
        if isinstance(pair, str) or len(pair) != 2:
            raise InputError(f"A pair is two words, as in france:paris; got {pair!r}.")
    pairs = [(str(a), str(b)) for a, b in pairs]
    asked = [*around, *words, *(word for pair in pairs for word in pair)]
    if around or not asked:
        asked += [word for found in vectors.most_similar_batch(around, topn) for word, _ in found]
    # A word keeps the spelling that was asked for, and is drawn once.
    distinct: dict[tuple[int | None, str], str] = {}
    if not asked:
        first = (vectors.commonest_first() or vectors).words[:DEFAULT_WORDS]
        asked = [word for word in first if word in vectors]
    for word in asked:
        distinct.setdefault((vectors.find(word), word.lower()), word)
    if not 2 <= len(distinct) <= MOST_WORDS:
        raise InputError(
            f"A picture holds 2 to {MOST_WORDS} words, not {len(distinct):,}. Use --around for a "
            "word's neighbours, or report for a map of many words."
        )
    places = {key: place for place, key in enumerate(distinct)}

    def place(word: str) -> int:
        return places[vectors.find(word), word.lower()]

    points, axes, note = project(np.array([*map(vectors.direction, distinct.values())]), method)
    subject = f"Neighbours of {', '.join(map(label, around[:5]))}" if around else "Word vectors"
    heading = {"text": shown(title) if title else subject, "subtitle": note}
    arrows = [(place(a), place(b)) for a, b in pairs if place(a) != place(b)]
    marked = {*map(place, around)}
    colors = [ORANGE if number in marked else BLUE for number in range(len(distinct))]
    return words_chart([*distinct.values()], points, axes, heading, arrows, colors)

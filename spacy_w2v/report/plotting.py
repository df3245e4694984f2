"""`plot`: words or the loss curve as PNG or SVG."""

import struct
import zlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from spacy_w2v.errors import InputError
from spacy_w2v.files import PathLike
from spacy_w2v.lexicon import as_word
from spacy_w2v.outputs import OutputFile, is_signed, signature, signed_markup
from spacy_w2v.report.charts import Spec, label, loss_chart, words_chart
from spacy_w2v.report.projection import project
from spacy_w2v.report.tables import shown
from spacy_w2v.vectors.table import WordVectors, require_vectors

MOST_WORDS = 500
DEFAULT_WORDS = 60


def picture_file(path: Path, force: bool) -> OutputFile:
    if path.suffix.lower() not in (".png", ".svg"):
        raise InputError(f"{path} should end in .png or .svg. Choose another name.")
    (output := OutputFile(path, force, is_signed)).check()
    return output


def _signed_png(picture: bytes) -> bytes:
    """The signature is a chunk of text, before the 12 bytes that end every PNG."""
    kind = b"tEXtSoftware\0"
    start = picture[:-12] + struct.pack(">I", len(kind) - 4 + len(signature(b""))) + kind
    mark = signature(start)
    return start + mark + struct.pack(">I", zlib.crc32(kind + mark)) + picture[-12:]


def plot(
    vectors: WordVectors,
    path: PathLike,
    words: Iterable[str] = (),
    *,
    around: str | Iterable[str] = (),
    topn: int = 20,
    pairs: Iterable[tuple[str, str]] = (),
    method: str = "pca",
    loss: bool = False,
    title: str | None = None,
    force: bool = False,
) -> Path:
    """Draw `words`, the `topn` neighbours of those `around`, and `pairs` joined by arrows, by
    "pca" or "tsne"; with none of these, the commonest or first words. Or else draw the `loss`."""
    import vl_convert

    require_vectors(vectors)
    output = picture_file(path := Path(path), force)
    words, around = ([*map(str, [one] if as_word(one) else one)] for one in (words, around))
    pairs = [*pairs]
    if loss:
        if words or around or pairs:
            raise InputError("One picture shows either words or the loss. Make two.")
        if not vectors.losses:
            raise InputError("These vectors have no record of their loss. Use what train wrote.")
        spec = loss_chart({"": vectors.losses}) | ({"title": title} if title else {})
    else:
        spec = _words(vectors, words, around, topn, pairs, method, title)
    with output.writing() as new:
        if path.suffix.lower() == ".svg":
            new.write_bytes(signed_markup(vl_convert.vegalite_to_svg(spec).encode()))
        else:
            new.write_bytes(_signed_png(vl_convert.vegalite_to_png(spec, scale=2)))
    return path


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
    return words_chart([*distinct.values()], points, axes, heading, arrows, {*map(place, around)})

"""fastText's `.bin` models, which gensim parses.

A model starts with two int32 that mark the format (since 2017), twelve of settings, a float64,
and the dictionary's size. floret's own models have two more settings.
"""

import struct
import tempfile
from contextlib import ExitStack
from pathlib import Path

from spacy_w2v.errors import InputError, require
from spacy_w2v.formats.gensim import from_gensim
from spacy_w2v.formats.rows.content import Content
from spacy_w2v.formats.rows.layout import Layout
from spacy_w2v.formats.rows.stream import Stream, StreamFormat
from spacy_w2v.settings.loading import LoadSettings
from spacy_w2v.vectors.table import VectorTable

MARK = b"\xba\x16\x4f\x2f"
START = struct.Struct("<17i")
SUPERVISED, SMALLEST_ENTRY = 3, 10  # a model's kind; the bytes of a word in the dictionary


class FastText(StreamFormat):
    name = "fasttext"

    def layout(self, content: Content, asked: bool) -> Layout | None:
        is_model = content.head.startswith(MARK) or (asked and b"\0" in content.head[:4])
        return Layout(dim=2) if is_model else None  # gensim finds the true width

    def read_stream(self, stream: Stream, settings: LoadSettings) -> VectorTable:
        return _read(stream, settings)


def _read(source: Stream, settings: LoadSettings) -> VectorTable:
    require("gensim", f"{source.content.name}, a fastText model,")
    from gensim.models.fasttext import load_facebook_vectors

    content, path, name = source.content, source.path, source.content.name
    start = START.unpack_from(content.head + bytes(100), 8 * content.head.startswith(MARK))
    dim, kind, buckets, words = start[0], start[7], start[8], start[14]
    if start[11] in (1, 2) and start[12] in (1, 2, 3, 4):
        raise InputError(f"{name} is floret's own model, which is not read. Use its .floret table.")
    if kind == SUPERVISED:
        raise InputError(f"{name} is a fastText classifier, which is not read. Use its .vec file.")
    with ExitStack() as stack:
        if not _is_plain(path, content.head):
            path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "model.bin")
            with path.open("wb") as file:
                file.writelines(content.chunks(0))
        # gensim would never finish reading a dictionary that is cut off.
        least = 4 * dim * (words + buckets) + SMALLEST_ENTRY * words
        if content.cut or min(dim, words, buckets + 1) < 1 or path.stat().st_size < least:
            raise InputError(f"{name} is not a whole fastText model. Download it again.")
        try:
            model = load_facebook_vectors(str(path.resolve()), settings["encoding"])
        except (AssertionError, ValueError, NotImplementedError, struct.error) as error:
            raise InputError(
                f"gensim cannot read {name} as a fastText model ({error!r:.150}). Download it "
                "again, or use its .vec file."
            ) from None
    return from_gensim(model, name, settings)


def _is_plain(path: Path, head: bytes) -> bool:
    """Whether gensim, which goes by the suffix, can open the file where it lies."""
    if not (path.is_file() and path.suffix == ".bin"):
        return False
    with path.open("rb") as file:
        return head.startswith(file.read(START.size))


FORMAT = FastText()

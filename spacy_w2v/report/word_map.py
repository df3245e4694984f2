"""What the page's search and map need of one set of vectors."""

from base64 import b64encode
from itertools import islice
from typing import Any

import numpy as np

from spacy_w2v.embeddings.word_vectors import WordVectors
from spacy_w2v.io.display import shown
from spacy_w2v.report.projection import project

TABLE_BYTES = 10_000_000  # for each set, which a browser opens in a moment and searches in less
MOST_KEYS = 200_000


def word_map(vectors: WordVectors, mapped: int) -> dict[str, Any]:
    """As many of the commonest words as fit, with their directions, and places for the first.

    The page finds neighbours itself. Each row is scaled to fill two bytes a value, or else one.
    """
    ranked = vectors.commonest_first()
    vectors, order = (vectors, "first") if ranked is None else (ranked, "commonest")
    filled = np.flatnonzero(vectors.filled)
    rows = filled[: max(mapped, min(MOST_KEYS, TABLE_BYTES // vectors.dim))]
    unit = vectors.unit(rows)
    kind = np.dtype("<i2" if 2 * unit.size <= TABLE_BYTES else "i1")
    table = np.rint(unit * np.iinfo(kind).max / np.abs(unit).max(1, keepdims=True)).astype(kind)
    points, how = np.zeros((0, 2)), "Every vector is zeros."
    if len(rows):
        points, _, how = project(unit[:mapped], "tsne")
        points -= points.min(0) + np.ptp(points, axis=0) / 2
        points /= np.maximum(np.abs(points).max(0), 1e-9)
    words = [vectors.words[row] for row in rows.tolist()]
    places, lexicon = dict(zip(rows.tolist(), range(len(rows)), strict=True)), vectors.lexicon
    # The page folds letter case itself.
    others = (
        (key, places[row])
        for key, row in lexicon.spellings.items()
        if row in places and key.lower() != vectors.words[row]
    )
    spellings = [*islice(others, MOST_KEYS)]
    return {
        "words": words,
        "shown": [(place, shown(word)) for place, word in enumerate(words) if shown(word) != word],
        "spellings": spellings,
        "table": b64encode(table.tobytes()).decode(),
        "bytes": kind.itemsize,
        "dim": vectors.dim,
        "points": points.round(4).tolist(),
        "order": order,
        "total": len(filled),
        "isWhole": len(rows) == len(filled) and next(others, None) is None,
        "isFolded": lexicon.folded,
        "isDotless": lexicon.fold.dotless,
        "hasSubwords": vectors.subwords is not None,
        "minCount": vectors.settings.get("min_count"),
        "note": f"The {order} {len(points):,} of {len(vectors):,} words. {how}",
    }

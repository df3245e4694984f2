"""The neighbours of tokens, in the table that their pipeline has now."""

import weakref
from collections.abc import Iterable
from typing import Any

from spacy.attrs import NAMES
from spacy.tokens import Token
from spacy.vocab import Vocab
from thinc.api import to_numpy

from spacy_w2v.formats.spacy_pipeline import lexicon_of
from spacy_w2v.vectors.queries import Neighbors
from spacy_w2v.vectors.table import WordVectors

_lexicons: dict[int, Any] = {}  # by the identity of a table's array, for as long as it lives


def neighbors(tokens: Iterable[Token], vocab: Vocab, topn: int, **options: Any) -> Neighbors:
    """The words nearest to the tokens' mean vector, other than theirs; none if they have none."""
    vectors, attribute = _vectors(vocab), NAMES[vocab.vectors.attr].lower() + "_"
    words = [word for token in tokens if (word := getattr(token, attribute)) in vectors]
    total = vectors.matrix[[*map(vectors.row, words)]].sum(0)
    return vectors.most_similar(total, topn=topn, exclude=words, **options) if total.any() else []


def _vectors(vocab: Vocab) -> WordVectors:
    """Listing the words is slow, so it is kept. Lengths are not: users edit vectors in place."""
    table = vocab.vectors
    key, state = id(table.data), (id(table.key2row), table.n_keys)
    if key not in _lexicons or _lexicons[key][0] != state:
        _lexicons[key] = state, *lexicon_of(vocab, "The pipeline")
        weakref.finalize(table.data, _lexicons.pop, key, None)
    _, lexicon, rows = _lexicons[key]
    return WordVectors(lexicon, to_numpy(table.data)[rows])

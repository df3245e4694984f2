"""The neighbours of tokens, in the table that their pipeline has now."""

import weakref
from collections.abc import Iterable
from typing import Any

from spacy.attrs import NAMES
from spacy.tokens import Token
from spacy.vocab import Vocab
from thinc.api import to_numpy

from spacy_w2v.embeddings.word_vectors import WordVectors
from spacy_w2v.errors import InputError
from spacy_w2v.formats.spacy_vocab import hashed_vectors, is_hashed, lexicon_of
from spacy_w2v.vectors.queries import Neighbors

_lexicons: dict[int, Any] = {}  # by the identity of a table's array, for as long as it lives


def neighbors(
    tokens: Iterable[Token], vocab: Vocab, topn: int, restrict_vocab: int | None, device: str | None
) -> Neighbors:
    """The words nearest to the tokens' mean vector, other than theirs; none if they have none."""
    vectors, attribute = _vectors(vocab), NAMES[vocab.vectors.attr].lower() + "_"
    words = [word for token in tokens if (word := getattr(token, attribute)) in vectors]
    if not (total := vectors[words].sum(0)).any():
        return Neighbors()
    return vectors.most_similar(
        total, topn=topn, exclude=words, restrict_vocab=restrict_vocab, device=device
    )


def _vectors(vocab: Vocab) -> WordVectors:
    """Listing the words is slow, so it is kept. Lengths are not: users edit vectors in place,
    except in floret mode, which forbids that."""
    table, hashed = vocab.vectors, is_hashed(vocab)
    key, state = id(table.data), (id(table.key2row), table.n_keys)
    if key not in _lexicons or _lexicons[key][0] != state:
        _lexicons[key] = state, (_hashed if hashed else lexicon_of)(vocab, "The pipeline")
        weakref.finalize(table.data, _lexicons.pop, key, None)
    kept = _lexicons[key][1]
    return kept if hashed else WordVectors(kept[0], to_numpy(table.data)[kept[1]])


def _hashed(vocab: Vocab, name: str) -> WordVectors:
    """With a copy of the buckets, since holding the table's own array would keep it alive."""
    vectors = hashed_vectors(vocab, name)
    if not (len(vectors) and vectors.subwords):
        raise InputError(
            f"{name} has hashed vectors, which list no words. Add some with: spacy-w2v convert "
            "PIPELINE OUT --to spacy --vocabulary FILE"
        )
    return WordVectors.of(vectors.copy())

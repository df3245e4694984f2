"""Whether words without counts are in order of frequency."""

from itertools import pairwise

import numpy as np

from spacy_w2v.vocab.lexicon import Lexicon

TOP, JUDGED = 100, 2000  # so many first words are compared with so many of the rest
SHORTER, STANDARD_ERRORS = 0.7, 4


def looks_ranked(lexicon: Lexicon) -> bool:
    """Whether the words show that they are in order of frequency.

    A language's commonest words are far shorter than the rest, and are sorted neither by spelling
    nor by length. Keys with digits say nothing, since numbering also starts short.
    """
    words, cut = lexicon.words, min(TOP, len(lexicon.words) // 5)
    top, rest = (
        [word for word in some if not any(map(str.isdigit, word))]
        for some in (words[:cut], words[cut :: len(words) // JUDGED + 1])
    )
    if lexicon.unranked or min(len(top), len(rest)) < 10:
        return False
    for key in (str, str.lower, len):
        if np.mean([key(a) <= key(b) for a, b in pairwise(top + rest[: len(top)])]) > 0.9:  # type: ignore[operator]
            return False
    first, others = np.mean([*map(len, top)]), np.array([*map(len, rest)])
    margin = STANDARD_ERRORS * others.std() / len(top) ** 0.5
    return bool(first < min(SHORTER * others.mean(), others.mean() - margin))

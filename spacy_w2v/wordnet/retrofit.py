"""Pulling vectors toward their synonyms (Faruqui and others, 2015).

Each round sets a word's unit vector to the mean of its first one and the mean of its synonyms'
current ones. Unlike in the paper, all words move at once, and they get their lengths back.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from spacy_w2v.embeddings.word_vectors import WordVectors
from spacy_w2v.errors import InputError, check_count
from spacy_w2v.wordnet.thesaurus import Thesaurus

SHORT = 3  # letters; such a lemma in capitals is an abbreviation, and not the word


@dataclass(frozen=True)
class Change:
    moved: int  # words that have a synonym with a vector; the others are unchanged
    links: int  # pairs of synonyms
    mean_similarity: float  # the cosine of a moved word's old and new vector


def retrofit(wordnet: Thesaurus, vectors: WordVectors, rounds: int) -> tuple[WordVectors, Change]:
    from scipy.sparse import csr_array

    check_count("rounds", rounds)
    vectors.warn_of_lost_subwords("A retrofitted table")
    links = np.array(sorted(_links(wordnet, vectors)))
    if not len(links):
        raise InputError("No two of these words are synonyms in WordNet. It covers English only.")
    rows, places = np.unique(links, return_inverse=True)
    sources, targets = places.reshape(-1, 2).T
    weights = (1 / np.bincount(sources)[sources]).astype(np.float32)
    mean_of_synonyms = csr_array((weights, (sources, targets)))
    first = current = vectors.unit(rows)
    for _ in range(rounds):
        current = (first + mean_of_synonyms @ current) / 2
    lengths = np.linalg.norm(current, axis=1, keepdims=True)
    current = np.divide(current, lengths, out=first.copy(), where=lengths > 0)
    matrix = np.array(vectors.matrix)
    matrix[rows] = current * vectors.norms[rows, None]
    change = Change(len(rows), len(links) // 2, float(np.vecdot(first, current).mean()))
    return WordVectors(vectors.lexicon, matrix), change


def _links(wordnet: Thesaurus, vectors: WordVectors) -> set[tuple[int, int]]:
    """Both orders of each pair of rows whose words share a sense."""
    members, database = defaultdict(set), wordnet.database
    for pos, lemmas in database.index.items():
        for lemma in lemmas:
            forms = (lemma, lemma.replace("_", " "), lemma.title())
            row = next((row for row in map(vectors.find, forms) if row is not None), None)
            # In text, `men` is mostly a form of `man` and not a work force, and `or` is not `OR`.
            if row is not None and database.bases(lemma, pos) == [lemma]:
                for key in database.keys(lemma, pos):
                    if len(lemma) > SHORT or lemma in database.synset(key).lemmas:
                        members[key].add(row)
    return {(a, b) for rows in members.values() for a in rows for b in rows if a != b}

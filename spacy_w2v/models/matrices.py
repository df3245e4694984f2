"""The weighted word-context and term-document matrices (Turney and Pantel, 2010)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from spacy_w2v.corpus.store import END, Corpus
from spacy_w2v.models.cooccurrence import Cooccurrences, kept_tokens
from spacy_w2v.vectors.record import Matrix

LABEL_WORDS = 16  # of a document


@dataclass(frozen=True)
class CountMatrix:
    """A weighted sparse matrix, with a label for each row and column."""

    matrix: csr_array
    rows: list[str]
    columns: list[str]


def positive_pmi(
    entries: tuple[Any, Any, Any], totals: tuple[Any, Any], smoothing: float, shift: float
) -> tuple[Any, Any, Matrix]:
    """The (rows, columns, counts) whose log(P(c | r) / P(c) / shift) is positive, with that value.

    `totals` are the rows' and the columns' sums. P(c) goes with its sum to the power `smoothing`
    (Levy, Goldberg and Dagan, 2015).
    """
    rows, columns, counts = entries
    smoothed = totals[1] ** smoothing
    chances = (shift * smoothed / smoothed.sum()).astype(np.float32)
    ratios = counts / (totals[0].astype(np.float32)[rows] * chances[columns])
    kept = np.flatnonzero(ratios > 1)
    return rows[kept], columns[kept], np.log(ratios[kept], dtype=np.float32)


def word_context(
    counts: Cooccurrences, words: int, smoothing: float | None, shift: float
) -> csr_array:
    """PPMI, or without a `smoothing` the counts themselves."""
    totals = sum(np.bincount(part["row"], part["value"], words) for part in counts.parts())
    sizes, columns, values = np.zeros(words + 1, np.int64), [], []
    for part in counts.parts():
        entries = part["row"], part["column"], part["value"]
        if smoothing is not None:
            entries = positive_pmi(entries, (totals, totals), smoothing, shift)
        sizes[1:] += np.bincount(entries[0], minlength=words)
        columns.append(np.ascontiguousarray(entries[1]))
        values.append(np.ascontiguousarray(entries[2]))
    starts = np.cumsum(sizes, dtype=np.int32 if sizes.sum() < 2**31 else np.int64)
    return csr_array((np.concatenate(values), np.concatenate(columns), starts), (words, words))


def term_document(corpus: Corpus, words: int) -> tuple[csc_array, Matrix]:
    """Counts times log2(documents / documents with the word), with each document's column scaled
    to length 1; and that factor for each word."""
    tokens, documents = (
        np.concatenate([*kept_tokens(corpus, words)]),
        corpus.manifest["texts"],
    )
    ends = np.flatnonzero(tokens == END)[:documents] - np.arange(documents)
    starts = np.concatenate([[0], ends], dtype=np.int32 if len(tokens) < 2**31 else np.int64)
    tokens = tokens[tokens != END]
    counts = csr_array((np.ones(len(tokens), np.float32), tokens, starts), (documents, words))
    counts.sum_duplicates()
    idf = np.log2(documents / np.bincount(counts.indices, minlength=words)).astype(np.float32)
    counts.data *= idf[counts.indices]
    counts.eliminate_zeros()
    counts.data /= np.sqrt(counts.power(2).sum(1)).repeat(np.diff(counts.indptr))
    return counts.T, idf


def document_labels(corpus: Corpus) -> list[str]:
    """Each document's first words."""
    tokens: NDArray[np.int32] = corpus.blocks.reshape(-1)
    ends = np.flatnonzero(tokens == END)[: corpus.manifest["texts"]].tolist()
    words = np.array(corpus.lexicon().words, object)
    return [
        " ".join(words[tokens[start + 1 : min(end, start + 1 + LABEL_WORDS)]].tolist())
        + " …" * (end - start - 1 > LABEL_WORDS)
        for start, end in zip([-1, *ends], ends, strict=False)
    ]

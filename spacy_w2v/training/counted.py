"""The count models: a weighted matrix, and its truncated SVD."""

import numpy as np
from scipy.sparse import csr_array

from spacy_w2v.models.matrices import CountMatrix, document_labels, term_document, word_context
from spacy_w2v.models.patterns import pair_pattern
from spacy_w2v.models.svd import check_width, truncated_svd
from spacy_w2v.training.job import Job, Learned
from spacy_w2v.vectors.record import Items


def weighted_matrix(job: Job) -> CountMatrix:
    settings, words = job.settings, job.lexicon.words
    if settings.method == "lsa":
        matrix, _ = term_document(job.corpus, len(words))
        return CountMatrix(matrix.tocsr(), words, document_labels(job.corpus))
    if settings.method == "pair-pattern":
        return _pairs(job)[0]
    with job.cooccurrences() as counts:
        matrix = word_context(counts, len(words), settings.smoothing, settings.shift)
    return CountMatrix(matrix, words, words)


def _pairs(job: Job) -> tuple[CountMatrix, csr_array]:
    settings = job.settings
    shape = settings.window, settings.min_count, settings.smoothing, settings.shift
    return pair_pattern(job.corpus, job.lexicon.words, *shape)


def factorised(job: Job) -> Learned:
    """Word vectors are U times the singular values to the `power`."""
    settings, words = job.settings, len(job.counts)
    columns = job.corpus.manifest["texts"] if settings.method == "lsa" else words
    if settings.method != "pair-pattern":
        check_width(settings.dim, (words, columns))
    how = settings.dim, settings.workers
    if settings.method == "lsa":
        matrix, idf = term_document(job.corpus, words)
        left, values, right = truncated_svd(matrix, *how)
        items = Items(document_labels(job.corpus), right * values)
        return Learned(
            left * values**settings.power, left * idf[:, None], values=values, items=items
        )
    if settings.method == "ppmi":
        left, values, right = truncated_svd(weighted_matrix(job).matrix, *how)
        return Learned(left * values**settings.power, right * values**settings.power, values=values)
    pairs, by_word = _pairs(job)
    _, values, right = truncated_svd(pairs.matrix, *how)
    right *= values ** (settings.power - 1)
    reverse = np.arange(len(right)) ^ 1  # a word as Y has the patterns that it has as X, turned
    items = Items(pairs.rows, pairs.matrix @ right)
    return Learned(by_word @ right, by_word @ right[reverse], values=values, items=items)

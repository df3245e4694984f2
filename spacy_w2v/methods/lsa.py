"""LSA (Deerwester and others, 1990): the SVD of words by documents, weighted by tf-idf."""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from spacy_w2v.backends.job import Job
from spacy_w2v.corpus.store import END, Corpus
from spacy_w2v.methods.counts.cooccurrence import kept_tokens
from spacy_w2v.methods.counts.svd import check_width, factors
from spacy_w2v.methods.counts.weights import CountMatrix
from spacy_w2v.methods.method import Descent, Learned, Method
from spacy_w2v.settings.training import Settings
from spacy_w2v.vectors.items import Documents
from spacy_w2v.vectors.matrix import Matrix
from spacy_w2v.vectors.record import OutputKind

LABEL_WORDS = 16  # of a document


class Lsa(Method):
    name, needs_neighbors, bytes_per_token = "lsa", False, 20
    defaults: ClassVar = {"power": 0.5}

    def output_kind(self, settings: Settings) -> OutputKind:
        return "summands"

    def fit(self, job: Job, descend: Descent) -> Learned:
        """Word vectors are U times the singular values to the `power`. With U times the idf as
        the second table, a text's vector is the sum of its words' rows."""
        check_width(job.settings["dim"], (len(job.counts), job.corpus.manifest["texts"]))
        matrix, idf = term_document(job.corpus, len(job.counts))
        left, values, right = factors(job, matrix)
        documents = Documents(document_labels(job.corpus), right * values)
        vectors = left * values ** job.settings["power"]
        return Learned(vectors, left * idf[:, None], singular_values=values, items=documents)

    def matrix(self, job: Job) -> CountMatrix:
        matrix, _ = term_document(job.corpus, len(job.counts))
        return CountMatrix(matrix.tocsr(), job.lexicon.words, document_labels(job.corpus))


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


METHOD = Lsa()

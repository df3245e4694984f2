"""What a trained skip-gram or CBOW model expects near some words."""

import numpy as np

from spacy_w2v.errors import InputError, check_count
from spacy_w2v.io.frames import Results
from spacy_w2v.vectors.table import VectorTable
from spacy_w2v.vocab.distributions import NOISE_EXPONENT, noise_shares
from spacy_w2v.vocab.huffman import huffman_paths


class Predictions(Results[tuple[str, float]]):
    columns = ("word", "probability")


def likeliest(vectors: VectorTable, words: list[str], topn: int) -> Predictions:
    """Words and their probabilities, given the mean of these words' input vectors.

    Negative sampling learns the log of a word's probability over its chance as noise.
    """
    check_count("topn", topn)
    record, counts = vectors.record, vectors.counts
    loss = record.settings.get("loss") if record else None
    for name in {"teacher", "positions"} & {*(record.settings if record else ())}:
        raise InputError(f"The weights that predict are not kept with --{name}. Train without it.")
    if record and loss and counts is None:
        raise InputError("Predicting needs the words' counts, which the initial vectors lacked.")
    if record is None or counts is None or loss is None:
        raise InputError("Only skip-gram and CBOW models predict. Use a folder that train wrote.")
    if record.output_kind == "unstored tree":
        raise InputError("gensim's tree is not stored. Train with another --backend to predict.")
    if not words:
        raise InputError("The context is empty. Give a word or more.")
    inputs = vectors.using("input")
    hidden = np.mean([inputs.vector(word) for word in words], 0)
    scores = np.asarray(record.outputs @ hidden, np.float64)
    if record.output_kind == "tree":
        turns = -np.logaddexp(0, np.stack([scores, -scores], 1)).ravel()
        scores = np.append(turns, 0)[huffman_paths(counts)].sum(1)
    elif loss == "negative":
        scores += np.log(noise_shares(counts, record.settings.get("ns_exponent", NOISE_EXPONENT)))
    chances = np.exp(scores - scores.max())
    chances /= chances.sum()
    best = np.argsort(-chances, kind="stable")[:topn].tolist()
    return Predictions((vectors.words[row], float(chances[row])) for row in best)

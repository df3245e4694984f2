"""All that a thread on numba needs to work on a chunk."""

from typing import Any, NamedTuple

from spacy_w2v.backends.batch import Array, Bags, Table


class Plan(NamedTuple):
    """The model, a `Batch`, and where its gradients go; see `slots`."""

    phases: int
    weights: Table  # the input table, the output table, and any weights of offsets
    paces: Array  # factors on those rows' rates
    inputs: Table  # what tiles read: the input table, or with subwords the words' means
    outputs: Table
    bags: Bags  # empty without subwords
    cbow: bool
    negative: int
    taper: Any  # float32
    clip: Any
    most_copies: Any
    words: Array
    before: Array
    after: Array
    starts: Array
    negatives: Array
    reach: int
    log_noise: Array  # empty unless the loss is the sampled softmax
    per_step: int  # tiles
    every: int  # one tile in so many has its loss measured
    rates: Array  # (steps,)
    layout: Array  # (tiles, 5)
    slots: Array
    keys: Array  # those of each step, and then those of each step's buckets
    bounds: Array  # (steps or twice as many, 2) the first and last of those, lone keys aside
    first_words: Array  # (steps,) with subwords, where the inputs begin among a step's keys
    totals: Array  # (tiles, 2) the loss, and the weight of the positives

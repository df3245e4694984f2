"""CBOW (Mikolov and others, 2013): the mean of the words near a word predicts it."""

from typing import ClassVar

from spacy_w2v.methods.word2vec import Word2VecMethod


class Cbow(Word2VecMethod):
    name, is_cbow = "cbow", True
    # The tables' sum scores better than the input on similarity, and about the same on syntax.
    defaults: ClassVar = {"window": 8, "learning_rate": 0.075, "use": "sum", "positions": None}
    by_loss: ClassVar = {
        "negative": {"negative": 10},
        "hierarchical": {"learning_rate": 0.05, "use": "input"},
        "sampled": {"negative": 16, "learning_rate": 0.04},
    }


METHOD = Cbow()

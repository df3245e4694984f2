"""Skip-gram (Mikolov and others, 2013): a word predicts each word near it."""

from typing import ClassVar

from spacy_w2v.methods.word2vec import Word2VecMethod


class SkipGram(Word2VecMethod):
    name, is_cbow = "skipgram", False
    defaults: ClassVar = {"window": 6, "learning_rate": 0.05}
    by_loss: ClassVar = {
        "negative": {"negative": 8},
        "hierarchical": {"learning_rate": 0.025},
        "sampled": {"negative": 48, "learning_rate": 0.025},
    }


METHOD = SkipGram()

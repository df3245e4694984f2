"""`ns_exponent`."""

import numpy as np
import pytest
from devices import EVERYWHERE

import spacy_w2v
from spacy_w2v import InputError
from spacy_w2v.vocab.distributions import noise_shares

SHARES = np.array([8, 4, 2, 1, 1]) / 16
TEXTS = np.random.default_rng(0).choice(5, (2000, 10), p=SHARES).tolist()


def test_shares_follow_the_exponent():
    counts = np.array([16, 1])
    for exponent, first in {1: 16 / 17, 0.75: 8 / 9, 0: 1 / 2, -0.5: 1 / 5}.items():
        assert noise_shares(counts, exponent) == pytest.approx([first, 1 - first])


@pytest.mark.parametrize("where", EVERYWHERE)
@pytest.mark.parametrize("exponent", [-0.5, 0, 1])
def test_a_model_learns_each_words_chance_over_its_chance_as_noise(where, exponent):
    """The words are independent, so at best exp(score) goes with share ** (1 - exponent)."""
    options = {"dim": 4, "sample": 0, "epochs": 5, "negative": 2, "learning_rate": 0.01}
    vectors = spacy_w2v.train(TEXTS, ns_exponent=exponent, **options, **where)
    scores = vectors.context @ vectors["0"]
    if where["backend"] != "gensim":  # which skips a negative that is the true word
        assert scores[0] - scores[3] == pytest.approx((1 - exponent) * np.log(8), abs=0.3)
        assert dict(vectors.likely_contexts("0"))["0"] == pytest.approx(0.5, abs=0.06)
    assert (scores[1] - scores[3] > 0.7) == (exponent < 1)


def test_it_applies_only_where_noise_is_drawn():
    assert spacy_w2v.train(TEXTS, loss="sampled", epochs=1).settings["ns_exponent"] == 0.75
    with pytest.raises(InputError, match="ns_exponent does not apply to the loss hierarchical"):
        spacy_w2v.train(TEXTS, loss="hierarchical", ns_exponent=0)
    with pytest.raises(InputError, match="ns_exponent does not apply to the method glove"):
        spacy_w2v.train(TEXTS, method="glove", ns_exponent=0)

"""The back ends and devices that a test can run on."""

from importlib.util import find_spec

import pytest

from spacy_w2v.host.machine import has_gpu

needs_gpu = pytest.mark.skipif(not has_gpu(), reason="there is no GPU")
needs_gensim = pytest.mark.skipif(not find_spec("gensim"), reason="gensim is not installed")
ON_CPU = [
    pytest.param({"backend": "numba"}, id="numba"),
    pytest.param({"backend": "torch", "device": "cpu"}, id="torch"),
    pytest.param({"backend": "gensim"}, id="gensim", marks=needs_gensim),
]
EVERYWHERE = [
    *ON_CPU,
    pytest.param({"backend": "torch", "device": "cuda"}, id="torch-gpu", marks=needs_gpu),
    pytest.param({"backend": "triton"}, id="triton-gpu", marks=needs_gpu),
]
both_models = pytest.mark.parametrize("method", ["skipgram", "cbow"])

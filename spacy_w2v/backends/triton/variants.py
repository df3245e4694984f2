"""Which shape of the tile's program suits a card: timed on its first large run, and remembered."""

import hashlib
import json
import math
from contextlib import suppress
from pathlib import Path

import torch
import triton
from triton.runtime.cache import get_cache_manager
from triton.testing import do_bench

from spacy_w2v.backends.batch import Batch
from spacy_w2v.backends.triton.tile import sum_gradients
from spacy_w2v.backends.triton.word2vec import NARROW, SMALL_STEP, TritonKernel, Variant

WIDE = Variant(64, 4)
PLAIN = Variant(32, 2)  # too few warps for Hopper's wgmma, which some releases have miscompiled
NO_TENSOR_CORES = Variant(16, 8)  # Triton uses none below compute capability 8.0
TIMED_TILES, MILLISECONDS = 8192, 30


def variants_for(kernel: TritonKernel, batch: Batch) -> list[Variant]:
    """Those worth trying, the fastest first."""
    device, dim = kernel.weights.device, kernel.weights.shape[1]
    if device.type == "cuda" and torch.cuda.get_device_capability(device) < (8, 0):
        return [NO_TENSOR_CORES]
    variants = [NARROW, WIDE, Variant(128, 8)] if dim <= 128 else [WIDE, Variant(64, 8)]
    if device.type == "cuda" and kernel.positions > SMALL_STEP:
        variants = _ranked(variants, kernel, batch)
    return [*variants, PLAIN]


def _ranked(variants: list[Variant], kernel: TritonKernel, batch: Batch) -> list[Variant]:
    """The times lie in Triton's cache, beside the programs."""
    card, rule = torch.cuda.get_device_name(kernel.weights.device), kernel.rule
    shape = kernel.weights.shape[1], rule.cbow, rule.loss, kernel.tiling
    key = repr((card, triton.__version__, sum_gradients.cache_key, shape, variants))
    cache = get_cache_manager(hashlib.sha256(key.encode()).hexdigest())
    if path := cache.get_file("variants.json"):
        times = json.loads(Path(path).read_bytes())
    else:
        times = [_milliseconds(one, kernel, batch.tiles(0, TIMED_TILES)) for one in variants]
        cache.put(json.dumps(times), "variants.json", binary=False)
    return sorted(variants, key=lambda one: times[variants.index(one)])


def _milliseconds(variant: Variant, kernel: TritonKernel, batch: Batch) -> float:
    """A step at the rate 0 changes nothing. One that cannot be built is left to the self-test."""
    kernel.variant, totals = variant, kernel.weights.new_zeros(len(batch.starts), 2)
    with suppress(Exception), torch.cuda.device_of(totals):
        return float(do_bench(lambda: kernel.launch(batch, 0.0, totals, False), 5, MILLISECONDS))
    return math.inf

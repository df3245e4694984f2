"""Everything random in training: subsampling, radii, negatives and the order of tiles.

An epoch visits the corpus's blocks in a new order, a chunk of them at a time, so that every
chunk mixes text from all over the corpus. A chunk's batch depends only on (seed, epoch, chunk).
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.backends.batch import Array, Batch, Rule, Tiling
from spacy_w2v.backends.draws import Draws
from spacy_w2v.corpus.store import BLOCK, END
from spacy_w2v.vocab.distributions import noise_table

# Shared negatives are made numerous enough that each stands for at most this many of a
# position's own; heavier ones cost quality. The limit bounds the cost of very wide windows.
HEAVIEST_NEGATIVE = {False: 2.0, True: 0.25}  # keyed by `Rule.cbow`
MOST_NEGATIVES = 256


class Sampler:
    """Draws batches from `blocks` (blocks, BLOCK).

    `keep` is each token's chance of surviving, and `noise` each word's of being a negative.
    """

    def __init__(
        self,
        blocks: Array,
        keep: NDArray[np.float32],
        noise: NDArray[np.float64],
        *,
        rule: Rule,
        tiling: Tiling,
        seed: int,
        chunks: int,
        draws: Callable[[tuple[int, ...]], Draws],
        paths: Array = None,
    ) -> None:
        self.blocks, self.rule, self.tiling = blocks, rule, tiling
        self.seed, self.chunks, self.draws = seed, chunks, draws
        draw = draws((seed,))
        self.keep, self.own, self.alias = (
            draw.xp.asarray(table, device=draw.device) for table in (keep, *noise_table(noise))
        )
        tables: dict[str, Array] = {} if paths is None else {"paths": paths}
        if rule.loss == "sampled":
            tables["log_noise"] = np.log(noise).astype(np.float32)
        self.tables = {k: draw.xp.asarray(table, device=draw.device) for k, table in tables.items()}

    def batch(self, epoch: int, chunk: int) -> Batch:
        draw = self.draws((self.seed, epoch + 1, chunk + 1))
        xp, device, tile, window = draw.xp, draw.device, self.tiling.tile, self.rule.window
        chosen = block_order(self.seed, epoch, len(self.blocks))[chunk :: self.chunks].copy()
        tokens = xp.asarray(self.blocks[chosen], device=device).reshape(-1)
        (kept,) = xp.where(draw.uniform(len(tokens)) < draw.take(self.keep, tokens))
        count = len(kept)

        # Windows stop at the end of a text and at the edge of a block.
        edges = tokens == END
        edges[::BLOCK] = True
        last = xp.asarray([count], device=device)
        bounds = xp.concat([xp.searchsorted(kept, xp.where(edges)[0]), last])
        bounds = xp.asarray(bounds, dtype=xp.int32)
        lengths = bounds[1:] - bounds[:-1]
        places = xp.arange(count, dtype=xp.int32, device=device)
        before = places - draw.repeat(bounds[:-1], lengths)
        after = draw.repeat(bounds[1:] - 1, lengths) - places
        radii = window if self.rule.taper else draw.integers(1, window + 1, count)
        reach = max(0, min(window, int(lengths.max()) - 1))

        arrays = xp.zeros((3, count + tile + 2 * reach), dtype=xp.int32, device=device)
        inner = arrays[:, reach : reach + count]
        inner[0] = draw.take(tokens, kept)
        inner[1], inner[2] = before.clip(max=radii), after.clip(max=radii)

        tiles = -(-count // tile)
        shared = self._shared_negatives(lengths, count)
        picks = draw.integers(0, len(self.own), tiles * shared)
        stays = draw.uniform(len(picks)) < draw.take(self.own, picks)
        negatives = xp.where(stays, picks, draw.take(self.alias, picks)).reshape(tiles, shared)
        starts = draw.permutation(tiles) * tile + reach
        return Batch(arrays[0], arrays[1], arrays[2], starts, negatives, reach, **self.tables)

    def _shared_negatives(self, lengths: Array, count: int) -> int:
        """N, from the negatives that a typical position of these texts calls for."""
        if self.rule.loss == "sampled":
            return self.rule.negative * self.tiling.hands
        if self.rule.loss != "negative":
            return 0
        wanted = float(self.rule.negative)
        if not self.rule.cbow:
            contexts = (lengths - 1).clip(max=self.rule.window + 1)
            wanted *= float((contexts * lengths).sum()) / max(count, 1)
        wanted = min(wanted / HEAVIEST_NEGATIVE[self.rule.cbow], MOST_NEGATIVES)
        multiple = self.tiling.multiple
        return max(self.tiling.least_negatives, int(-(-wanted // multiple)) * multiple)


@lru_cache(maxsize=2)
def block_order(seed: int, epoch: int, blocks: int) -> NDArray[np.int64]:
    return np.random.default_rng((seed, epoch + 1)).permutation(blocks)

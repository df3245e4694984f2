"""Skip-gram and CBOW on numba: the tables, each chunk's plan, and each thread's buffers."""

from itertools import pairwise

import numpy as np

from spacy_w2v.backends.batch import (
    BUCKET_ROOM,
    BUCKET_VISIT,
    Array,
    Bags,
    Batch,
    Rule,
    Table,
    Tiling,
)
from spacy_w2v.backends.engine import Totals
from spacy_w2v.backends.numba.bags import PANEL
from spacy_w2v.backends.numba.blocks import BLOCK, F, aligned
from spacy_w2v.backends.numba.crew import CrewKernel
from spacy_w2v.backends.numba.plan import Plan
from spacy_w2v.backends.numba.scratch import HANDS, TILE, TOP, Scratch
from spacy_w2v.backends.numba.simd import LANES
from spacy_w2v.backends.numba.slots import (
    HALF,
    NEVER_LONE,
    list_buckets,
    list_slots,
    split_lone,
)
from spacy_w2v.backends.numba.step import train_tiles
from spacy_w2v.backends.sampler import MOST_NEGATIVES
from spacy_w2v.backends.word2vec import Word2Vec
from spacy_w2v.corpus import store

# The largest norm of a row's gradient in one step. It is above a GPU's because a tile has fewer
# negatives here, and a lower clip would hold those back more than the positives.
CLIP = 25.0
# Any word can crowd one tile, in a run, a cycle or a repeated line. The tile's negatives then get
# the same error many times over, so its weight is lowered until its words count as this many copies
# on average. Prose stays near 1.2.
MOST_COPIES = 1.5
# A row is slowed once it passes both a share of the positions and so many visits in the run. With
# negative sampling that improves the vectors. The softmaxes would learn too slowly, as would ranks,
# whose merging slows frequent words already. They need it only to stay steady in a tiny vocabulary.
FREQUENT = {
    "skipgram": (1e-4, 500),
    "cbow": (1e-4, 3000),
    "subwords": (1e-4, 5000),
    "others": (1e-3, 50_000),
}
CROWDED_BUCKET = 3e-3  # past this share a bucket overshoots, however short the run
PARTS_PER_THREAD, FEWEST_TILES = 4, 4  # of a phase; and in each part
SMALL_STEP, MEASURED = 1024, 8  # in larger steps, one tile in so many has its loss measured
ROWS_PER_MOVE = 4096
NO_BAGS = Bags(np.zeros(0, np.int64), np.zeros(0, np.int32))


def paces_of(model: Word2Vec) -> Array:
    """Factors on the rates of the rows of each table.

    A frequent word is slowed by the root of its frequency, as the clip does in a GPU's long steps.
    """
    settings, kept = model.job.settings, model.job.kept
    kind = "subwords" if model.bags else "cbow" if model.rule.cbow else "skipgram"
    gains = model.rule.loss == "negative" and (model.job.ranks == 1 or kind == "subwords")
    share, visits = FREQUENT[kind if gains else "others"]
    frequent = max(share * kept.sum(), visits / settings["epochs"])
    paces = np.sqrt(frequent / kept.clip(min=frequent))
    outputs = paces if model.paths is None else np.ones_like(paces)  # slow nodes cost quality
    if model.bags:
        met = BUCKET_VISIT * model.bags.spread(kept, settings["buckets"])
        frequent = min(frequent, CROWDED_BUCKET * kept.sum())
        paces = np.sqrt(frequent / met.clip(min=frequent))
    return np.concatenate([paces, outputs, np.ones(model.rule.offsets)])


class NumbaKernel(CrewKernel):
    """`step` is how many positions see the same weights. All batches have these `paths`."""

    def __init__(
        self,
        inputs: Table,
        rule: Rule,
        step: int,
        bags: Bags | None = None,
        paths: Array = None,
        threads: int = 1,
    ) -> None:
        self.rule, self.clip, self.bags, self.paths = rule, CLIP, bags, paths
        hands, self.per_step = HANDS if rule.cbow else 1, max(1, step // TILE)
        self.tiling = Tiling(TILE, 32 if rule.cbow else 20, BLOCK * hands, hands)
        self.most_copies = MOST_COPIES
        self.every = MEASURED if step > SMALL_STEP else 1
        rows, self.dim = inputs.shape
        words = len(bags.bounds) - 1 if bags else rows
        self.weights = aligned(rows + words + rule.offsets, self.dim)
        self.inputs, self.outputs, self.offsets = np.split(self.weights, [rows, rows + words])
        self.inputs[:, : self.dim], self.offsets[:, : self.dim] = inputs, 1
        self.words = aligned(words, self.dim) if bags else self.inputs
        self.paces = np.ones(len(self.weights), F)
        self.paces[:rows] = BUCKET_ROOM if bags else 1
        self.slots = aligned(0, self.dim, np.uint16)
        most = max(1, self.per_step // FEWEST_TILES)
        threads, none = min(threads, most), np.zeros(0, np.int32)
        parts = min(most, threads * PARTS_PER_THREAD) if threads > 1 else 1
        super().__init__(threads, parts, Batch(none, none, none, none, none.reshape(0, 0), 0))

    def plan(self, batch: Batch, first_rate: float, last_rate: float) -> Plan:
        tiles, rule = len(batch.starts), self.rule
        firsts = np.arange(0, max(tiles, 1), self.per_step)
        rates: Array = first_rate + (last_rate - first_rate) * firsts / max(tiles, 1)
        layout, keys, ranges, needed = self._keys(batch, len(firsts))
        first_words = np.zeros(len(firsts), np.int64)
        if self.bags:
            keys, ranges, first_words = self._with_buckets(keys, ranges, self.bags)
        if len(slots := self.slots) < needed + BLOCK:
            slots = self.slots = aligned(needed + needed // 8 + BLOCK, self.dim, np.uint16)
        return Plan(
            len(firsts) * (4 if self.bags else 2),
            *(self.weights, self.paces, self.words, self.outputs, self.bags or NO_BAGS),
            *(rule.cbow, rule.negative, F(rule.taper), F(self.clip), F(self.most_copies)),
            *(batch.words, batch.before, batch.after, batch.starts, batch.negatives, batch.reach),
            np.zeros(0, F) if batch.log_noise is None else batch.log_noise,
            *(self.per_step, self.every, rates.astype(F), layout, slots, keys, ranges),
            *(first_words, np.zeros((tiles, 2))),
        )

    def _keys(self, batch: Batch, steps: int) -> tuple[Array, Array, Array, int]:
        """The tiles' layout, the keys, the range of those sorted for each step, and the slots
        that a step needs."""
        (tiles, shared), span = batch.negatives.shape, TILE + 2 * batch.reach
        paths = np.zeros((0, 1), np.int32) if self.paths is None else self.paths
        layout, bounds = np.empty((tiles, 5), np.int64), np.zeros(steps + 1, np.int64)
        keys = np.empty(
            tiles * (shared + TOP + len(self.offsets) + span * (1 + paths.shape[1])), np.int64
        )
        arrays = batch.words, batch.before, batch.after, batch.starts, batch.negatives, paths
        past = len(self.weights)
        first_rows = past if self.bags else 0, len(self.inputs), past - len(self.offsets), past
        needed = list_slots(arrays, self.rule.cbow, first_rows, self.per_step, layout, keys, bounds)
        seen = np.zeros(len(self.weights) + len(self.words), np.uint8)
        lone = np.empty(needed + 1, np.int64)
        seen[len(self.weights) :] = NEVER_LONE
        ranges = np.stack([bounds[:-1], bounds[1:]], 1)
        for step, (first, last) in enumerate(ranges.tolist()):
            some = layout[step * self.per_step :][: self.per_step]
            ranges[step, 1] = last = split_lone(keys, first, last, some, seen, lone)
            keys[first:last].sort()
        return layout, keys[: bounds[-1]], ranges, needed

    def _with_buckets(self, keys: Array, ranges: Array, bags: Bags) -> tuple[Array, Array, Array]:
        """The keys and ranges, followed by the buckets'; and where each step's words begin."""
        steps, first_word = [keys[first:last] for first, last in ranges], len(self.weights)
        sizes = [list_buckets(own, first_word, bags, keys[:0]) for own in steps]
        bounds = np.cumsum([len(keys), *sizes])
        joined = np.empty(bounds[-1], np.int64)
        joined[: len(keys)] = keys
        for own, (first, last) in zip(steps, pairwise(bounds), strict=True):
            list_buckets(own, first_word, bags, joined[first:last])
            joined[first:last].sort()
        ranges = np.concatenate([ranges, np.stack([bounds[:-1], bounds[1:]], 1)])
        return joined, ranges, np.array([own.searchsorted(first_word << HALF) for own in steps])

    def work(self, plan: Plan, turn: int, is_new: bool, home: int) -> None:
        if not hasattr(self.local, "scratch"):
            self.local.scratch = self._scratch()
        offsets = self.offsets if self.rule.positions else None
        is_plain = not (self.rule.cbow or self.bags) and self.rule.loss == "negative"
        parts = self.paths, offsets, None if is_plain else True
        train_tiles(self.board, plan, turn, is_new, home, *parts, self.local.scratch)

    def totals(self, plan: Plan) -> Totals:
        loss, pairings = plan.totals.sum(0).tolist()
        return loss, pairings

    def freeze(self, side: int, frozen: Array) -> None:
        """Keep these rows of the input (0) or output (1) table as they are."""
        self.paces[side * len(self.inputs) :][: len(frozen)][frozen] = 0

    def state(self) -> list[Array]:
        tables = self.inputs, self.outputs, self.offsets
        return [table[:, : self.dim] for table in tables if len(table)]

    def tables(self) -> tuple[Table, Table]:
        return _unpadded(self.inputs, self.dim), _unpadded(self.outputs, self.dim)

    def _scratch(self) -> Scratch:
        """Room for any batch. Only the part that is used takes up memory."""
        width, depth = self.inputs.shape[1], 1 if self.paths is None else self.paths.shape[1]
        span = TILE + 2 * min(self.rule.window, store.BLOCK)
        targets = MOST_NEGATIVES + span + BLOCK
        return Scratch(
            frame=aligned(5, TILE),
            spans=np.zeros((2 * TILE // BLOCK, 2), np.int64),
            reverse_spans=np.zeros((targets, 2), np.int64),
            products=aligned(TILE, width, np.uint16),
            windows=np.zeros((3, TILE), np.int64),
            running=aligned(2 * span + len(self.offsets), PANEL * LANES),
            hidden=aligned(TILE, width),
            gradient=aligned(TILE, width),
            rows=np.zeros(targets, np.int32),
            vectors=aligned(targets, width),
            scores=aligned(targets, TILE),
            weights=aligned(targets, TILE),
            queue=np.zeros(2 + targets * depth + span, np.int64),
            members=np.zeros(TILE + 1, np.int32),
            nodes=np.zeros((2, depth + BLOCK), np.int32),
            labels=np.tile(np.arange(depth + LANES, dtype=F), (3, 1)),
            turns=aligned(TILE, depth),
            numbers=np.arange(TILE, dtype=np.int32),
            ones=aligned(TOP, TILE),
            firsts=np.zeros(1024, np.int64),
        )


def _unpadded(table: Table, dim: int) -> Table:
    """Close up the rows' padding within the table's own memory."""
    packed = table.reshape(-1)[: len(table) * dim].reshape(len(table), dim)
    for first in range(0, len(table), ROWS_PER_MOVE):
        packed[first : first + ROWS_PER_MOVE] = table[first : first + ROWS_PER_MOVE, :dim]
    return packed

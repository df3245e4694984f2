"""Skip-gram and CBOW on numba: the tables, their paces, and each thread's buffers."""

import numpy as np

from spacy_w2v.backends.batch import Array, Bags, Batch, Rule, Table, Tiling
from spacy_w2v.backends.numba.blocks import BLOCK, CACHE_LINE, F, aligned
from spacy_w2v.backends.numba.scratch import HANDS, TILE, TOP, Scratch
from spacy_w2v.backends.numba.tile import train_tiles
from spacy_w2v.backends.word2vec import Word2Vec
from spacy_w2v.vocab.huffman import node_shares

# A tile makes all its updates to a row from the same weights, and too many overshoot. The clip
# stops that with wide windows. It is high because it holds back a row's negatives more than its
# positives, so frequent words are slowed instead, by `paces_for`.
CLIP = 50.0
MOST_CONTEXTS = 8
# Any word can crowd one tile, in a run, a cycle or a repeated line. The tile's rate is then lowered
# until its words count as this many copies on average. Prose stays near 1.2. Slowing only the
# repeated words instead cost CBOW 0.04 on analogies.
MOST_COPIES = 1.5
ROWS_PER_MOVE = 4096


def paces_for(shares: Array, contexts: float) -> Array:
    """Factors on the first rows' rates, from each word's share of the positions.

    A word is slowed if its copies in a tile have over MOST_CONTEXTS between them. In subsampled
    text none is; in a vocabulary of 20 amino acids all are.
    """
    paces = np.minimum(1, max(1, MOST_CONTEXTS / contexts) / (TILE * shares))
    return paces[: np.flatnonzero(paces != paces[-1]).max(initial=-1) + 2].astype(F)


def paces_of(model: Word2Vec) -> tuple[Array, Array]:
    """The paces of a model's input rows and of its output rows."""
    kept, texts = model.job.kept, model.job.corpus.manifest["texts"]
    contexts = np.clip(kept.sum() / texts, 1, model.rule.window + 1)
    inputs = outputs = kept / kept.sum()
    if bags := model.bags:  # words that share buckets count as copies of each other
        crowding = bags.spread(inputs, model.job.settings["buckets"])[bags.rows]
        inputs = np.add.reduceat(crowding, bags.bounds[:-1]) / np.diff(bags.bounds)
    if model.paths is not None:
        outputs = node_shares(model.paths, outputs)
    return paces_for(inputs, contexts), paces_for(outputs, contexts)


class NumbaKernel:
    """Any number of threads may call `update` at once."""

    def __init__(
        self,
        inputs: Table,
        rule: Rule,
        paces: Array,
        output_paces: Array = None,
        bags: Bags | None = None,
    ) -> None:
        self.rule, self.clip, self.bags = rule, CLIP, bags
        self.most_copies = MOST_COPIES
        self.paces = [paces, paces if output_paces is None else output_paces]
        hands = HANDS if rule.cbow else 1
        self.tiling = Tiling(TILE, 32 if rule.cbow else 20, BLOCK * hands, hands)
        rows, self.dim = inputs.shape
        words = len(bags.bounds) - 1 if bags else rows
        self.inputs, self.outputs = aligned(rows, self.dim), aligned(words, self.dim)
        self.inputs[:, : self.dim] = inputs
        # An empty batch compiles the kernel or loads it from disk, before anything is timed.
        none = np.zeros(0, np.int32)
        paths = none.reshape(0, 1) if rule.loss == "hierarchical" else None
        self.update(Batch(none, none, none, none, none.reshape(0, BLOCK), 0, paths), 0, 0)

    def update(self, batch: Batch, first_rate: float, last_rate: float) -> tuple[float, float]:
        log_noise = np.zeros(0, F) if batch.log_noise is None else batch.log_noise
        positions = batch.words, batch.before, batch.after, batch.starts
        return train_tiles(
            self.inputs,
            self.outputs,
            self.bags,
            batch.paths,
            (*positions, batch.negatives, batch.reach, log_noise),
            (
                self.rule.cbow,
                self.rule.negative,
                F(self.rule.taper),
                F(self.clip),
                F(self.most_copies),
                *self.paces,
            ),
            (float(first_rate), float(last_rate)),
            self._scratch(batch),
        )

    def freeze(self, side: int, frozen: Array) -> None:
        """Keep these rows of the input (0) or output (1) table as they are."""
        paces = self.paces[side]
        self.paces[side] = np.pad(paces, (0, len(frozen) - len(paces)), "edge") * ~frozen

    def state(self) -> list[Array]:
        return [self.inputs[:, : self.dim], self.outputs[:, : self.dim]]

    def tables(self) -> tuple[Table, Table]:
        return _unpadded(self.inputs, self.dim), _unpadded(self.outputs, self.dim)

    def _scratch(self, batch: Batch) -> Scratch:
        width, depth = self.inputs.shape[1], 1 if batch.paths is None else batch.paths.shape[1]
        shared, span = batch.negatives.shape[1], TILE + 2 * batch.reach
        targets = shared + max(span, TOP) + BLOCK
        dealt = np.argsort(np.arange(TILE) % HANDS, kind="stable")
        return Scratch(
            frame=aligned(5, TILE),
            spans=np.zeros((TILE // BLOCK, 2), np.int64),
            window=aligned(targets, TILE),
            hidden=aligned(TILE, width),
            gradient=aligned(TILE, width),
            rows=np.zeros(targets, np.int32),
            vectors=aligned(targets, width),
            scores=aligned(targets, TILE),
            weights=aligned(targets, TILE),
            dealt=np.array([dealt, np.argsort(dealt)], np.int32),
            queue=np.zeros(1 + (targets * depth + span) * (4 * width // CACHE_LINE + 1), np.int64),
            members=np.zeros(TILE + 1, np.int32),
            nodes=np.zeros(depth + BLOCK, np.int32),
            turns=aligned(TILE + 2, depth),
            top=np.arange(TOP, dtype=np.int32),
        )


def _unpadded(table: Table, dim: int) -> Table:
    """Close up the rows' padding within the table's own memory."""
    packed = table.reshape(-1)[: len(table) * dim].reshape(len(table), dim)
    for first in range(0, len(table), ROWS_PER_MOVE):
        packed[first : first + ROWS_PER_MOVE] = table[first : first + ROWS_PER_MOVE, :dim]
    return packed

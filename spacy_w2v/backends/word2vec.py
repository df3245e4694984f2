"""A skip-gram or CBOW model as every back end sees it, and its epoch cut into chunks."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.backends.batch import Array, Bags, Rule, Table
from spacy_w2v.backends.engine import Engine
from spacy_w2v.backends.job import Job
from spacy_w2v.backends.sampler import Sampler
from spacy_w2v.vocab.distributions import NOISE_EXPONENT, keep_table, noise_shares
from spacy_w2v.vocab.huffman import huffman_paths

# A step sees stale weights, so quality falls with too few steps in an epoch.
STEPS_PER_EPOCH, SMALLEST_STEP = 160, 256
OFFSET_ROOM, FEWEST_STEPS = 7.0, 1000
# A round is as long as quality allows: so many words over all ranks for each row of a table, and
# so many rounds in a run. Two ranks stray less, and go twice as long; so do more, in a run that
# still has LONG_RUN rounds. No rank trains so few words for each row that its traffic would pass 2
# bytes a word for each dimension.
WORDS_PER_ROW, FEWEST_ROUNDS, FEWEST_PER_RANK, LONG_RUN = 30, 36, 3.75, 60


@dataclass(frozen=True)
class Word2Vec:
    job: Job
    rule: Rule

    @cached_property
    def bags(self) -> Bags | None:
        hashing = self.job.hashing
        return Bags(*hashing.rows(self.job.lexicon.words)) if hashing else None

    @cached_property
    def paths(self) -> Array:
        return huffman_paths(self.job.counts) if self.rule.loss == "hierarchical" else None

    @cached_property
    def noise(self) -> NDArray[np.float64]:
        return noise_shares(self.job.counts, self.job.settings.get("ns_exponent", NOISE_EXPONENT))

    def first_inputs(self) -> Table:
        """Inputs start within 1 / dim of zero and outputs at zero, as in gensim."""
        return self.job.random_tables(1, 1)[0]

    def step(self, largest: int) -> int:
        """The positions that see the same weights."""
        return max(min(int(self.job.kept.sum() / STEPS_PER_EPOCH), largest), SMALLEST_STEP)

    def slow_offsets(self, kernel: Any, step: int) -> None:
        """Every tile has a gradient for each offset's weights, so their sum is always clipped, and
        each step is as long as the next. Their pace gives all runs the same room to wander."""
        if self.rule.positions:
            settings = self.job.settings
            steps = max(FEWEST_STEPS, self.job.kept.sum() * settings["epochs"] / step)
            longest = OFFSET_ROOM * (settings["dim"] / steps) ** 0.5
            kernel.paces[-self.rule.offsets :] = longest / kernel.clip

    def engine(self, kernel: Any, blocks: Any, size: int, draws: Any) -> Engine:
        """Chunks have at most `size` of the `blocks`, and are as many for each rank and round."""
        job, rounds = self.job, self._rounds(rows=sum(map(len, kernel.state())) / 2)
        unit = job.ranks * rounds
        sampler = Sampler(
            blocks,
            keep_table(job.counts, len(job.corpus.counts), job.settings["sample"]),
            self.noise,
            rule=self.rule,
            tiling=kernel.tiling,
            seed=job.settings["seed"],
            chunks=min(-(-len(blocks) // (size * unit)) * unit, len(blocks)),
            draws=draws,
            paths=self.paths,
        )
        return Engine(kernel, sampler, model=self, rounds=rounds)

    def _rounds(self, rows: float) -> int:
        """How often in an epoch the ranks exchange their changes."""
        ranks, slack = self.job.ranks, 2 if self.job.ranks == 2 else 1
        words = rows * max(slack * WORDS_PER_ROW, FEWEST_PER_RANK * ranks)
        if (
            slack == 1
            and self.job.corpus.size * self.job.settings["epochs"] >= 2 * words * LONG_RUN
        ):
            words *= 2
        fewest = -(-FEWEST_ROUNDS // (slack * self.job.settings["epochs"]))
        return max(fewest, int(self.job.corpus.size / words)) if ranks > 1 else 1

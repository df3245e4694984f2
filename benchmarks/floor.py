"""How far one thread of the numba back end is from what its arithmetic and traffic allow.

    python -m benchmarks.floor TEXT

TEXT has spaces between its tokens. A core's best rates are those of a large matrix product and of
copying a table. The products per position count the padding and the whole blocks of the kernel.
"""

import sys
import tempfile
from pathlib import Path
from timeit import repeat

import numpy as np
from threadpoolctl import threadpool_limits

import spacy_w2v
from benchmarks.measurement import row
from benchmarks.training import BESIDE_GENSIM
from spacy_w2v.backends.numba.blocks import BLOCK, aligned
from spacy_w2v.backends.numba.scratch import HANDS, TILE
from spacy_w2v.vocab.distributions import kept_counts

SHARED = {"skipgram": 20, "cbow": 48}  # the negatives of a tile, with these settings


def work(method: str, window: int) -> tuple[float, float]:
    """For each position, the products of two rows, and the rows that are read and written."""
    if method == "skipgram":
        return 3 * (SHARED[method] + BLOCK + 2 * window), (
            SHARED[method] + 2 * TILE + 2 * window
        ) / TILE
    bags = 10  # additions of rows, for the running sums forward and back
    return 3 * (SHARED[method] / HANDS + BLOCK) + bags, (SHARED[method] + 2 * TILE + window) / TILE


def main() -> None:
    (text,) = sys.argv[1:] or sys.exit(__doc__)
    square, table = np.ones((1024, 1024), np.float32), np.ones((2, 1 << 24), np.float32)
    with threadpool_limits(1):
        products = len(square) ** 3 / min(repeat(lambda: square @ square, number=1, repeat=20))
    floats = table.shape[1] / min(repeat(lambda: np.copyto(*table), number=1, repeat=20))
    print(
        f"{products / 1e9:.0f} G multiply-adds a second; copying {4 * floats / 1e9:.0f} GB a second"
    )
    row("Case", "Arithmetic ns", "Traffic ns", "Measured ns for each position", "Over the floor")
    with tempfile.TemporaryDirectory() as folder:
        corpus = spacy_w2v.prepare(text, Path(folder, "corpus"), pretokenized=True, progress=False)
        for case, settings in BESIDE_GENSIM.items():
            alone = settings | {"epochs": 1, "workers": 1}
            vectors = spacy_w2v.train(corpus, progress=False, **alone)
            measured = vectors.record.seconds / kept_counts(vectors.counts, alone["sample"]).sum()
            width = aligned(1, alone["dim"]).shape[1]
            pairs, rows = work(alone["method"], alone["window"])
            floors = pairs * width / products, rows * width / floats
            times = (f"{seconds * 1e9:.0f}" for seconds in (*floors, measured))
            row(case, *times, f"{measured / max(floors):.1f}x")


if __name__ == "__main__":
    main()

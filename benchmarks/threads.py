"""The CPU kernel on 1, 2, 4 and more threads, up to all cores: its speed, and a checksum.

python -m benchmarks.threads CORPUS    # a prepared corpus
"""

import sys
import zlib
from pathlib import Path

import spacy_w2v
from benchmarks.measurement import row
from spacy_w2v.host.machine import cores

EPOCHS = 2


def scaling(corpus: Path) -> None:
    row("Method", "Threads", "Training s", "M words/s", "Over one thread", "Checksum")
    row(*["---"] * 6)
    for method in ("skipgram", "cbow"):
        times = []
        for workers in sorted({cores(), *(1 << power for power in range(cores().bit_length()))}):
            settings = {"method": method, "backend": "numba", "workers": workers, "epochs": EPOCHS}
            vectors = spacy_w2v.train(corpus, progress=False, **settings)
            times.append(seconds := vectors.record.seconds)
            speed = vectors.record.tokens * EPOCHS / seconds / 1e6
            figures = f"{seconds:.2f}", f"{speed:.1f}", f"{times[0] / seconds:.1f}x"
            row(method, workers, *figures, f"{zlib.crc32(vectors.matrix.tobytes()):08x}")


if __name__ == "__main__":
    (path,) = sys.argv[1:] or sys.exit(__doc__)
    scaling(Path(path))

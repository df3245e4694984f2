"""Words a second on a GPU, before subsampling, with the scores of the same step size.

    python -m benchmarks.gpu TEXT

TEXT has spaces between its tokens, and may be compressed. Neither spaCy nor gensim is imported;
the scores need gensim's files, which `pip install --no-deps gensim` provides.
"""

import argparse
import math
import tempfile
from importlib.util import find_spec
from pathlib import Path

import spacy_w2v
from benchmarks.measurement import row, scores

SECONDS = 2.5  # the speed is that of a run about this long, or longer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--dim", type=int, default=128)
    parser.add_argument("--backends", nargs="+", default=["triton", "torch"])
    arguments = parser.parse_args()
    headers = ["Epochs", "Analogies", "WordSim-353", "SimLex-999", "Held for s", "M words/s"]
    with tempfile.TemporaryDirectory() as folder:
        corpus = spacy_w2v.prepare(arguments.text, Path(folder, "corpus"), pretokenized=True)
        row("Method", "Back end", *headers)
        row(*["---"] * 8)
        for method in ("skipgram", "cbow"):
            for backend in arguments.backends:
                options = {"method": method, "backend": backend, "dim": arguments.dim}
                vectors = spacy_w2v.train(corpus, progress=False, **options)
                epochs = default_epochs = vectors.settings["epochs"]
                seconds = vectors.record.seconds
                while seconds < SECONDS:
                    epochs = math.ceil(1.2 * epochs * SECONDS / seconds)
                    longer = spacy_w2v.train(corpus, progress=False, epochs=epochs, **options)
                    seconds = longer.record.seconds
                quality = [f"{s:.3f}" for s in scores(vectors)] if find_spec("gensim") else [""] * 3
                speed = corpus.size * epochs / seconds / 1e6
                row(method, backend, default_epochs, *quality, f"{seconds:.1f}", f"{speed:.1f}")


if __name__ == "__main__":
    main()

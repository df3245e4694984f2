"""Every method's time and scores, beside its peer where it has one, on the same cores.

    python -m benchmarks.methods TEXT [--cases glove lsa] [--stanford FOLDER]

TEXT has a text on each line, with spaces between its tokens. FOLDER has the built programs of
stanfordnlp/GloVe; without it, GloVe runs alone.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import spacy_w2v
from benchmarks.measurement import command, options_of, row, scores
from benchmarks.training import CBOW, SKIPGRAM, run_gensim
from spacy_w2v.host.machine import cores

TREE = {"loss": "hierarchical", "negative": ""}
GLOVE = {"method": "glove", "dim": 50, "window": 15, "x_max": 10, "epochs": 15, "min_count": 5}
CASES: dict[str, dict[str, Any]] = {
    "negative": {},
    "sampled": {"loss": "sampled"},
    "cbow-negative": {"method": "cbow"},
    "cbow-sampled": {"method": "cbow", "loss": "sampled"},
    "hierarchical": SKIPGRAM | TREE | {"dim": 100, "learning_rate": 0.025},
    "cbow-hierarchical": CBOW | TREE | {"dim": 100, "learning_rate": 0.05},
    "softmax": {"loss": "softmax", "min_count": 1000, "epochs": 1},
    "glove": GLOVE,
    "ppmi": {"method": "ppmi"},
    "lsa": {"method": "lsa"},
    "pair-pattern": {"method": "pair-pattern"},
}


def run_stanford(text: Path, programs: Path, folder: Path) -> list[float]:
    def call(name: str, source: Path, output: str, *arguments: object) -> None:
        with source.open("rb") as stdin, (folder / output).open("wb") as stdout:
            words = [programs.resolve() / name, "-verbose", "0", *map(str, arguments)]
            streams = {"stdin": stdin, "stdout": stdout, "stderr": subprocess.DEVNULL}
            subprocess.run(words, cwd=folder, check=True, **streams)

    started = time.perf_counter()
    call("vocab_count", text, "vocab", "-min-count", GLOVE["min_count"])
    call("cooccur", text, "counts", "-vocab-file", "vocab", "-window-size", GLOVE["window"])
    call("shuffle", folder / "counts", "shuffled")
    call(
        *("glove", text, "log", "-input-file", "shuffled", "-vocab-file", "vocab"),
        *("-threads", cores(), "-x-max", GLOVE["x_max"], "-iter", GLOVE["epochs"]),
        *("-vector-size", GLOVE["dim"], "-save-file", "stanford"),
    )
    return [time.perf_counter() - started, *scores(spacy_w2v.load(folder / "stanford.txt"))]


def run_lsi(corpus: Path) -> list[float]:
    """gensim gets our tf-idf matrix ready made, whole, which is its fastest input."""
    from gensim.models import LsiModel
    from scipy.sparse import csc_matrix

    found = spacy_w2v.count_matrix(corpus, "lsa", progress=False)
    matrix, started = csc_matrix(found.matrix), time.perf_counter()
    model = LsiModel(matrix, 100, dict(enumerate(found.rows)), dtype="float32", random_seed=0)
    seconds, vectors = time.perf_counter() - started, model.projection.u * model.projection.s**0.5
    return [seconds, *scores(spacy_w2v.WordVectors(found.rows, vectors))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--stanford", type=Path)
    parser.add_argument("--device", default="cpu", help="On another, no peer is run.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        corpus, output = folder / "corpus", folder / "vectors"
        read = command("prepare", given.text, "-o", corpus, "--pretokenized", "--keep-case")["wall"]
        for model in ({}, {"loss": "hierarchical"}, {"method": "glove"}):  # fills numba's cache
            spacy_w2v.train([["a", "b"]], backend="numba", progress=False, **model)
        headers = ["Training s", "From text s", "Analogies", "WordSim-353", "SimLex-999"]
        row("Case", "Trainer", *headers, "Peak MB")
        row(*["---"] * 8)
        for case in given.cases:
            options = options_of(CASES[case])
            ours = command("train", corpus, "-o", output, "--device", given.device, *options)
            runs = {"ours": [ours["seconds"], ours["wall"] + read, *scores(spacy_w2v.load(output))]}
            peer = case if given.device == "cpu" else ""
            if "hierarchical" in peer:
                runs["gensim"] = run_gensim(given.text, CASES[case], 0)
            elif peer == "glove" and given.stanford:
                runs["Stanford"] = [None, *run_stanford(given.text, given.stanford, folder)]
            elif peer == "lsa":
                seconds, *quality = run_lsi(corpus)
                runs["gensim"] = [seconds, None, *quality]
            for trainer, figures in runs.items():
                times = ["" if taken is None else f"{taken:.1f}" for taken in figures[:2]]
                peak = f"{ours['peak_mb']:.0f}" if trainer == "ours" else ""
                row(case, trainer, *times, *(f"{score:.3f}" for score in figures[2:]), peak)


if __name__ == "__main__":
    main()

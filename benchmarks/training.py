"""Training speed and quality beside gensim's `corpus_file` mode, on the same cores.

    python -m benchmarks.training TEXT [--cases skipgram-100] [--seeds 3] [--pword2vec PROG]

TEXT has a text on each line, with spaces between its tokens. Each figure is a mean over the
seeds, which alternate between the two trainers so that both meet the same drift in speed.
PROG is IntelLabs/pWord2Vec, built; it trains skip-gram only.
"""

import argparse
import math
import multiprocessing
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import mean
from typing import Any

import spacy_w2v
from benchmarks.measurement import command, options_of, row, scores
from spacy_w2v.host.machine import cores

SHARED = {"min_count": 5, "sample": 1e-4, "epochs": 5, "use": "input", "backend": "numba"}
SKIPGRAM = SHARED | {"method": "skipgram", "window": 5, "negative": 5, "learning_rate": 0.05}
CBOW = SHARED | {"method": "cbow", "window": 8, "negative": 10, "learning_rate": 0.075}
BESIDE_GENSIM = {
    "skipgram-100": SKIPGRAM | {"dim": 100},
    "skipgram-300": SKIPGRAM | {"dim": 300},
    "cbow-100": CBOW | {"dim": 100},
}
# The quickest settings found that match the analogies of gensim's CBOW, which is its quickest way.
QUICK = {"backend": "numba", "window": 5, "negative": 12, "epochs": 3}
ALONE = {
    "quick": QUICK,
    "defaults": {"backend": "numba"},
    "gpu-step": {"backend": "torch", "device": "cpu"},
}


def run_gensim(text: Path, settings: dict[str, Any], seed: int) -> list[float]:
    from gensim.models import Word2Vec

    started = time.perf_counter()
    model = Word2Vec(
        sg=settings["method"] == "skipgram",
        vector_size=settings["dim"],
        alpha=settings["learning_rate"],
        hs=settings.get("loss") == "hierarchical",
        negative=settings["negative"] or 0,
        seed=seed,
        workers=cores(),
        **{name: settings[name] for name in ("window", "sample", "min_count")},
    )
    model.build_vocab(corpus_file=str(text))
    counted = time.perf_counter()
    words = model.corpus_total_words
    model.train(corpus_file=str(text), total_words=words, epochs=settings["epochs"])
    seconds = [time.perf_counter() - since for since in (counted, started)]
    return [*seconds, *scores(spacy_w2v.WordVectors(model.wv.index_to_key, model.wv.vectors))]


def run_pword2vec(program: Path, text: Path, settings: dict[str, Any], output: Path) -> list[float]:
    """It takes no seed, and tells no time of its own."""
    names = {"size": "dim", "iter": "epochs", "alpha": "learning_rate", "min-count": "min_count"}
    flags = {
        flag: settings[names.get(flag, flag)] for flag in (*names, "window", "negative", "sample")
    }
    flags |= {"train": text, "output": output, "binary": 1, "threads": cores(), "debug": 0}
    flags["batch-size"] = 2 * settings["window"] + 1
    words = [str(word) for flag, value in flags.items() for word in (f"-{flag}", value)]
    started = time.perf_counter()
    subprocess.run([program.resolve(), *words], check=True, stdout=subprocess.DEVNULL)
    return [math.nan, time.perf_counter() - started, *score_folder(output)]


def score_folder(path: Path) -> list[float]:
    return scores(spacy_w2v.load(path))


def main() -> None:
    cases: dict[str, Any] = BESIDE_GENSIM | ALONE
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--cases", nargs="+", choices=cases, default=list(cases))
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--pword2vec", type=Path)
    arguments = parser.parse_args()

    # Large things happen in a helper, since a child's peak memory starts from its parent's.
    helper = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with tempfile.TemporaryDirectory() as folder, helper:
        corpus, output = Path(folder, "corpus"), Path(folder, "vectors")
        prepared = command("prepare", arguments.text, "-o", corpus, "--pretokenized", "--keep-case")
        print(f"{prepared['tokens']:,} tokens, read in {prepared['wall']:.1f} s; {cores()} cores\n")
        command("train", corpus, "-o", output, "--epochs", 1, "--dim", 1)  # fills numba's cache
        headers = ["Training s", "From text s", "Analogies", "WordSim-353", "SimLex-999"]
        row("Case", "Trainer", *headers, "Our speed", "Peak MB")
        row(*["---"] * 9)
        for case in arguments.cases:
            runs: dict[str, list[list[float]]] = {"gensim": [], "pWord2Vec": [], "ours": []}
            options = options_of(cases[case] | ({"decay": 0} if case in BESIDE_GENSIM else {}))
            for seed in range(arguments.seeds):
                if case in BESIDE_GENSIM:
                    job = helper.submit(run_gensim, arguments.text, cases[case], seed)
                    runs["gensim"].append(job.result())
                if arguments.pword2vec and case.startswith("skipgram"):
                    given = arguments.pword2vec, arguments.text, cases[case], Path(folder, "p.bin")
                    runs["pWord2Vec"].append(helper.submit(run_pword2vec, *given).result())
                ours = command("train", corpus, "-o", output, "--seed", seed, *options)
                seconds = [ours["seconds"], ours["wall"] + prepared["wall"]]
                runs["ours"].append([*seconds, *helper.submit(score_folder, output).result()])
            means = {name: [*map(mean, zip(*rows, strict=True))] for name, rows in runs.items()}
            for name, figures in means.items():
                if not figures:
                    continue
                kind = int(name == "pWord2Vec")  # which of the two times they are compared by
                speed = f"{figures[kind] / means['ours'][kind]:.1f}x" if name != "ours" else ""
                peak = f"{ours['peak_mb']:.0f}" if name == "ours" else ""
                times, quality = figures[:2], (f"{score:.3f}" for score in figures[2:])
                row(
                    case,
                    name,
                    *(f"{taken:.1f}".replace("nan", "") for taken in times),
                    *quality,
                    speed,
                    peak,
                )


if __name__ == "__main__":
    main()

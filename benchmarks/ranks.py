"""Quality, traffic and speed of single-thread ranks on one Linux machine.

    python -m benchmarks.ranks TEXT [--cases skipgram cbow subwords] [--ranks 1 2 8] [--seeds 2]

TEXT has spaces between its tokens. Traffic is all that crosses the loopback interface, so nothing
else should use it. With more ranks than cores, seconds mean little.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

import psutil

import spacy_w2v
from benchmarks.measurement import options_of, row, scores
from benchmarks.subwords import SUBWORDS
from benchmarks.training import CBOW, SKIPGRAM

CASES = {
    "skipgram": options_of(SKIPGRAM | {"decay": 0}),
    "cbow": options_of(CBOW | {"decay": 0}),
    "subwords": ["--subwords", *options_of(SKIPGRAM | SUBWORDS)],
}


def run(corpus: Path, output: Path, ranks: int, options: list[str]) -> list[float]:
    """Seconds, the scores, and the bytes that all ranks sent."""
    torchrun = ["torch.distributed.run", f"--nproc-per-node={ranks}", "--master-addr=127.0.0.1"]
    train = ["spacy_w2v", "train", corpus, "-o", output, "--workers=1", "--json", "-q", *options]
    before = psutil.net_io_counters(pernic=True)["lo"].bytes_sent
    printed = subprocess.check_output([sys.executable, "-m", *torchrun, "-m", *train])
    sent = psutil.net_io_counters(pernic=True)["lo"].bytes_sent - before
    return [json.loads(printed)["seconds"], *scores(spacy_w2v.load(output)), sent]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--ranks", nargs="+", type=int, default=[1, 2, 8])
    parser.add_argument("--seeds", type=int, default=1)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpus = spacy_w2v.prepare(given.text, Path(folder, "corpus"), pretokenized=True)
        headers = ["Analogies", "WordSim-353", "SimLex-999", "Bytes sent for each word"]
        row("Case", "Ranks", "Training s", *headers)
        for case in given.cases:
            runs: dict[int, list[list[float]]] = {ranks: [] for ranks in given.ranks}
            for seed in range(given.seeds):
                for ranks in runs:
                    options = [*CASES[case], f"--seed={seed}"]
                    runs[ranks].append(run(corpus.path, Path(folder, "vectors"), ranks, options))
            for ranks, rows in runs.items():
                seconds, *quality, sent = map(mean, zip(*rows, strict=True))
                traffic = f"{sent / corpus.size / SKIPGRAM['epochs']:.0f}"
                row(case, ranks, f"{seconds:.1f}", *(f"{score:.3f}" for score in quality), traffic)


if __name__ == "__main__":
    main()

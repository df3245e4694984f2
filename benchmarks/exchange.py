"""What a round's exchange costs eight ranks, counted on loopback, and what that means for GPUs.

    python -m benchmarks.exchange [--words 77000 1000000]

The text is made up, by Zipf's law. A pass is as many bytes as both float32 tables hold, read or
written by torch's operations in one rank. Both counts go with the width, so a narrow one serves.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from unittest.mock import patch

import psutil
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import spacy_w2v
from benchmarks.measurement import row
from benchmarks.zipf import zipf_corpus
from spacy_w2v.corpus.store import Corpus
from spacy_w2v.training.distributed import changes
from spacy_w2v.training.distributed.ranks import Ranks

RANKS, DIM, TOKENS_PER_WORD = 8, 24, 62
# For the estimate: a GPU's words a second at 128 dimensions, and its memory's and links' bytes.
WORDS, MEMORY, LINK = 7e8, 3e12, 3e11


class Counter(TorchDispatchMode):
    """Sums the bytes of the matrices that operations read and write."""

    moved = 0

    def __torch_dispatch__(self, operation: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        result, name = operation(*args, **kwargs or {}), operation.__name__
        if operation.is_view or operation.namespace != "aten":
            return result
        touched = [args, result]
        if name.startswith(("index_select", "index.")):
            touched = [result, result]
        elif name.startswith("index_copy"):
            touched = [args[3], args[3]]
        elif name.startswith(("copy_", "new_", "empty")):
            touched = [args[1:], result] * ("empty" not in name)
        tensors = filter(torch.is_tensor, tree_leaves(touched))
        self.moved += sum(one.nbytes for one in tensors if one.shape[1:] == (DIM,))
        return result


def rank(folder: Path, words: int) -> None:
    counter, rounds, exchange = Counter(), [], Ranks.exchange

    def counted(*arguments: Any) -> Any:
        rounds.append(psutil.net_io_counters(pernic=True)["lo"].bytes_sent)
        with counter:
            return exchange(*arguments)

    corpus = zipf_corpus(folder, words, TOKENS_PER_WORD * words)
    with (
        patch.dict(changes.SCALED_AS, cpu=changes.SCALED_AS["cuda"]),
        patch.object(Ranks, "exchange", counted),
        patch.object(Corpus, "open", return_value=corpus),
        patch("spacy_w2v.backends.word2vec.FEWEST_ROUNDS", 1),
        patch("spacy_w2v.backends.word2vec.LONG_RUN", 0),  # rounds as in a long run
    ):
        options = {"dim": DIM, "epochs": 3, "min_count": 1, "workers": 1, "device": "cpu"}
        spacy_w2v.train(corpus, progress=False, **options)
    tables = 2 * 4 * DIM * words
    sent = (rounds[-1] - rounds[0]) / (len(rounds) - 1) / RANKS / tables
    figures = [3 * corpus.size / len(rounds), counter.moved / len(rounds) / tables, sent]
    (folder / "figures.json").write_text(json.dumps(figures))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", nargs="+", type=int, default=[77_000, 1_000_000])
    parser.add_argument("--rank-in", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.rank_in:
        return rank(given.rank_in, given.words[0])
    torchrun = ["torch.distributed.run", f"--nproc-per-node={RANKS}", "--master-addr=127.0.0.1"]
    row("Words", "Tokens a round", "Passes", "Passes sent", "Estimate, waiting", "Not waiting")
    row(*["---"] * 6)
    for words in given.words:
        with tempfile.TemporaryDirectory() as folder:
            zipf_corpus(Path(folder), words, TOKENS_PER_WORD * words)
            own = ["benchmarks.exchange", f"--words={words}", f"--rank-in={folder}"]
            subprocess.run([sys.executable, "-m", *torchrun, "-m", *own], check=True)
            tokens, passes, sent = json.loads(Path(folder, "figures.json").read_text())
        tables, alone = 2 * 4 * 128 * words, tokens / WORDS
        # Triton's float16 copy of the tables takes a pass and a half more.
        merging, sending = (passes + 1.5) * tables / MEMORY, sent * tables / LINK
        times = alone / RANKS + sending, max(alone / RANKS, sending)
        gains = (f"{alone / (taken + merging):.1f}x" for taken in times)
        row(f"{words:,}", f"{tokens:,.0f}", f"{passes:.1f}", f"{sent:.2f}", *gains)
    return None


if __name__ == "__main__":
    main()

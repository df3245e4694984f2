"""`prepare` beside `nlp.tokenizer.pipe` on as many cores, and whether their tokens agree.

    python -m benchmarks.prepare TEXT [--lang en]

The peer is given every advantage: the text is already in memory, each core has its share, and
its start-up is not counted, nor does it store anything. Ours is the whole command.
"""

import argparse
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unicodedata import normalize

from benchmarks.measurement import command, row
from spacy_w2v.corpus.store import Corpus
from spacy_w2v.host.machine import cores


def time_share(text: Path, lang: str, share: int) -> float:
    import spacy

    tokenizer = spacy.blank(lang).tokenizer
    lines = text.read_text(encoding="utf-8").split("\n")[share :: cores()]
    started = time.perf_counter()
    for _ in tokenizer.pipe(lines):
        pass
    return time.perf_counter() - started


def differing_texts(text: Path, lang: str, corpus: Path, share: int) -> int:
    import spacy

    tokenizer = spacy.blank(lang).tokenizer
    lines = filter(str.strip, text.read_text(encoding="utf-8").split("\n"))
    return sum(
        [normalize("NFC", token.lower_) for token in tokenizer(line) if not token.is_space] != words
        for number, (line, words) in enumerate(zip(lines, Corpus.open(corpus).texts(), strict=True))
        if number % cores() == share
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--lang", default="en")
    arguments = parser.parse_args()
    text, lang, shares = arguments.text, arguments.lang, range(cores())
    pool = ProcessPoolExecutor(cores(), multiprocessing.get_context("spawn"))
    with tempfile.TemporaryDirectory() as folder, pool:
        corpus = Path(folder, "corpus")
        ours = command("prepare", text, "-o", corpus, "--lang", lang)
        jobs = [pool.submit(time_share, text, lang, share) for share in shares]
        theirs = max(job.result() for job in jobs)
        checks = [pool.submit(differing_texts, text, lang, corpus, share) for share in shares]
        differing = sum(check.result() for check in checks)
    row("Text", "Tokens", "Ours s", "spaCy s", "Speed", "Texts that differ", "Peak MB")
    row(*["---"] * 7)
    times = f"{ours['wall']:.1f}", f"{theirs:.1f}", f"{theirs / ours['wall']:.1f}x"
    agreement = f"{differing} of {ours['texts']:,}"
    row(text.name, f"{ours['tokens']:,}", *times, agreement, f"{ours['peak_mb']:.0f}")


if __name__ == "__main__":
    main()

"""Every command, Python call and workflow on one text, beside a peer where there is one.

    python -m benchmarks.commands TEXT [--lang en] [--dim 100] [--epochs N] [--only NAME...]

TEXT is raw. A command's first run starts with an empty numba cache, which later commands then find
filled. Its call is the second of two in one process, so the rest of the command is start-up. A
peer is a whole process too. WordNet's parts run for English only. `embed`, `search --texts` and
`change` read the first 20,000 lines.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import spacy_w2v
from benchmarks.measurement import options_of, row
from spacy_w2v import load
from spacy_w2v.corpus.store import Corpus
from spacy_w2v.host.machine import cores
from spacy_w2v.io.inputs import gensim_data

ROOT = Path(__file__).parent.parent
GENSIM = "-c 'from gensim.models import *; import sys; {}' "
BINARY = 'v = KeyedVectors.load_word2vec_format("v.bin", binary=True); '
TOKENIZE = (
    '-c \'import spacy, sys; nlp = spacy.blank(sys.argv[2]); out = open("spacy.txt", "w")\n'
    "for doc in nlp.tokenizer.pipe(open(sys.argv[1])): print(*(t.lower_ for t in doc), file=out)' "
)
Case = tuple[str, Callable[[], Any] | None, str]  # our command, our call, and a peer's command


def seconds(command: str) -> float:
    started = time.perf_counter()
    done = subprocess.run([sys.executable, *shlex.split(command)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command}\n{done.stdout}{done.stderr}")
    return time.perf_counter() - started


def show(name: str, command: str, call: Callable[[], Any] | None, peer: str) -> None:
    first, second = (seconds(f"-m spacy_w2v {command}") for _ in range(2))
    called = ""
    for _ in range(2 * bool(call)):
        started = time.perf_counter()
        call()
        called = f"{time.perf_counter() - started:.2f}"
    theirs = peer and seconds(peer)
    against = (f"{theirs:.2f}", f"{theirs / second:.1f}x") if theirs else ("", "")
    row(name, f"{first:.2f}", f"{second:.2f}", called, *against)


def training_cases(text: Path, lang: str, settings: dict[str, Any]) -> dict[str, Case]:
    train = partial(spacy_w2v.train, "corpus", "trained", progress=False, **settings)
    command = f"train corpus -o trained {' '.join(options_of(settings))} "
    preparing = partial(spacy_w2v.prepare, text, "prepared", lang=lang, progress=False)
    quoted, used = shlex.quote(str(text)), load("vectors").settings
    same = ", ".join(f"{name}={used[name]}" for name in ("sample", "min_count", "epochs"))
    same += f', corpus_file="tokens.txt", vector_size={used["dim"]}, workers={cores()}'
    skipgram, cbow = "sg=1, window=6, negative=8, alpha=0.05", "window=8, negative=10, alpha=0.075"
    subwords = f"FastText({same}, {skipgram}, min_n=4, max_n=5, bucket=100_000)"
    prepare, dim = f"prepare {quoted} -o prepared --lang {lang}", f"--dim {used['dim']}"
    return {
        "prepare": (prepare, preparing, f"{TOKENIZE} {quoted} {lang}"),
        "prepare --phrases": (f"{prepare} --phrases", partial(preparing, phrases=True), ""),
        "train": (command, train, GENSIM.format(f'Word2Vec({same}, {skipgram}).save("g")')),
        "train cbow": (
            *(command + "--method cbow", partial(train, method="cbow")),
            GENSIM.format(f'Word2Vec({same}, {cbow}).save("g")'),
        ),
        "train --subwords": (
            *(command + "--subwords", partial(train, subwords=True)),
            GENSIM.format(f'{subwords}.save("g")'),
        ),
        "train --positions": (command + "--positions", partial(train, positions=True), ""),
        "train --init": (command + "--init vectors", partial(train, init="vectors"), ""),
        "train glove": (command + "--method glove", partial(train, method="glove"), ""),
        "train ppmi": (f"train corpus -o trained {dim} --method ppmi", None, ""),
        "train lsa": (f"train corpus -o lsa {dim} --method lsa", None, ""),
    }


def using_cases(text: Path, lang: str) -> dict[str, Case]:
    words = [word for word in load("vectors").words[100:] if word.isalpha()]
    (a, b, c), quoted, kept = words[:3], shlex.quote(str(text)), len(words) // 4
    pairs = [str(gensim_data(name)) for name in ("wordsim353.tsv", "simlex999.txt")]
    scoring = BINARY + "v.evaluate_word_analogies(sys.argv[1], restrict_vocab=30_000); "
    scoring += "[v.evaluate_word_pairs(name) for name in sys.argv[2:]]"
    files = shlex.join([str(gensim_data("questions-words.txt")), *pairs])
    init = f"-m spacy init vectors {lang} v.txt theirs"

    def query(name: str, *arguments: Any, source: str = "v.bin") -> Callable[[], Any]:
        return lambda: getattr(load(source), name)(*arguments)

    def peer(call: str) -> str:
        return GENSIM.format(f"{BINARY}v.{call}")

    def on_vectors(function: Any, *arguments: Any, **options: Any) -> Callable[[], Any]:
        return lambda: function(load("vectors"), *arguments, **options)

    lines = Path("lines.txt").read_text(encoding="utf-8").splitlines()
    lists = [words[10 * n : 10 * n + 8] for n in range(4)]
    for number, some in enumerate(lists):
        Path(f"{number}.txt").write_text("\n".join(some), encoding="utf-8")
    for name, some in {"odd.txt": lines[::2], "even.txt": lines[1::2]}.items():
        Path(name).write_text("\n".join(some), encoding="utf-8")
    report = partial(on_vectors, spacy_w2v.write_report, "a.html", progress=False)
    cases: dict[str, Case] = {
        "convert to text": (
            *("convert v.bin a.txt", partial(spacy_w2v.convert, "v.bin", "a.txt")),
            peer('save_word2vec_format("g.txt")'),
        ),
        "convert to spacy": (
            *("convert v.txt a --to spacy", partial(spacy_w2v.convert, "v.txt", "a", "spacy")),
            init,
        ),
        "package": ("package vectors -o dist", on_vectors(spacy_w2v.package, "dist"), ""),
        "attach": (f"attach vectors blank:{lang} -o b", query("to_spacy", source="vectors"), ""),
        "neighbors": (
            f"neighbors v.bin {a}",
            query("most_similar", a),
            peer(f'most_similar("{a}")'),
        ),
        "analogy": (f"analogy v.bin {a} {b} {c}", query("analogy", a, b, c), ""),
        "similarity": (f"similarity v.bin {a} {b}", query("similarity", a, b), ""),
        "odd-one-out": (f"odd-one-out v.bin {a} {b} {c}", query("odd_one_out", [a, b, c]), ""),
        "predict": (f"predict vectors {a}", query("likely_contexts", a, source="vectors"), ""),
        "search": (f"search lsa {a} {b}", query("search", f"{a} {b}", source="lsa"), ""),
        "embed": ("embed vectors lines.txt -o a.npy", query("embed", lines, source="vectors"), ""),
        "search --texts": (
            f"search vectors {a} --texts lines.txt",
            *(lambda: load("vectors").search(a, texts=lines), ""),
        ),
        "align": (
            "align v.bin vectors -o f",
            lambda: spacy_w2v.align(load("v.bin"), load("vectors")),
            "",
        ),
        "axis": (f"axis vectors --pair {a}:{b} {c}", on_vectors(spacy_w2v.axis, [(a, b)], [c]), ""),
        "weat": (
            "weat vectors --targets 0.txt 1.txt --attributes 2.txt 3.txt",
            *(on_vectors(spacy_w2v.weat, lists[:2], lists[2:]), ""),
        ),
        "change": ("change odd.txt even.txt" + f" --lang {lang}", None, ""),
        "center": ("center v.bin -o c --components 2", query("centered", 2), ""),
        "prune": (
            *(f"prune v.txt -o d --to spacy --rows {kept}", query("pruned", kept, source="v.txt")),
            f"{init} --prune {kept}",
        ),
        "check": (f"check vectors {quoted}", on_vectors(spacy_w2v.check, text), ""),
        "evaluate": (
            *("evaluate v.bin", lambda: spacy_w2v.evaluate(load("v.bin"))),
            GENSIM.format(scoring) + files if lang == "en" else "",
        ),
        "plot": ("plot vectors -o a.png", on_vectors(spacy_w2v.plot, "a.png"), ""),
        "report": ("report vectors -o a.html", report(), ""),
    }
    if lang == "en":
        cases["wordnet"] = "wordnet vectors", None, ""
        cases["retrofit"] = "retrofit vectors -o e", None, ""
    return cases


def set_up(text: Path, lang: str, settings: dict[str, Any]) -> None:
    """The files that the cases read."""
    corpus: Corpus = spacy_w2v.prepare(text, "corpus", lang=lang, progress=False)
    vectors = spacy_w2v.train(corpus, "vectors", progress=False, **settings)
    spacy_w2v.train(corpus, "lsa", method="lsa", dim=settings["dim"], progress=False)
    for name in ("v.bin", "v.txt"):
        spacy_w2v.convert("vectors", name)
    with Path("tokens.txt").open("w", encoding="utf-8") as file:
        file.writelines(" ".join(words) + "\n" for words in corpus.texts())
    lines = text.read_text(encoding="utf-8").splitlines(keepends=True)[:20_000]
    Path("lines.txt").write_text("".join(lines), encoding="utf-8")
    shutil.copy(ROOT / "project.yml", ".")
    shutil.copytree(ROOT / "configs", "configs")
    print(f"{corpus.size:,} tokens, {len(vectors):,} words, {vectors.settings['epochs']} epochs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--lang", default="en")
    parser.add_argument("--dim", type=int, default=100)
    parser.add_argument("--epochs", default="")
    parser.add_argument("--only", nargs="+", help="Cases whose names start so.")
    parser.add_argument("--skip", nargs="+", default=[], help="Cases with these names.")
    given = parser.parse_args()
    text, settings = given.text.resolve(), {"dim": given.dim, "epochs": given.epochs}
    chosen = tuple(given.only or [""])
    warnings.simplefilter("ignore", spacy_w2v.InputWarning)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        set_up(text, given.lang, settings)
        os.environ["NUMBA_CACHE_DIR"] = str(Path(folder, "cache"))
        row("Command", "First run s", "Second run s", "Python call s", "Peer s", "Speed")
        cases = {"--help": ("--help", None, "")} | training_cases(text, given.lang, settings)
        for name, case in (cases | using_cases(text, given.lang)).items():
            if name.startswith(chosen) and name not in given.skip:
                show(name, *case)
        variables = {"corpus": text, "lang": given.lang, **settings}
        overrides = [w for k, v in variables.items() if v for w in (f"--vars.{k}", str(v))]
        for workflow in ("all", "convert", "baseline", "wordnet")[: 3 + (given.lang == "en")]:
            if (name := f"workflow {workflow}").startswith(chosen) and name not in given.skip:
                command = f"-m spacy project run {workflow} . {shlex.join(overrides)}"
                row(
                    name,
                    *(f"{seconds(command):.2f}" for _ in range(2)),
                    "",
                    "",
                    "",
                )
        os.chdir(ROOT)


if __name__ == "__main__":
    main()

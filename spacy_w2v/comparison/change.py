"""`change`: which words two corpora use differently, beyond what a chance split would give."""

import os
import tempfile
from collections.abc import Iterable
from math import comb
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from threadpoolctl import threadpool_limits

from spacy_w2v.comparison.changes import Changes, WordChange
from spacy_w2v.comparison.contexts import Contexts, Uses, side_counts
from spacy_w2v.comparison.shuffles import FALSE_DISCOVERY, shuffled, side_means
from spacy_w2v.comparison.sides import Split, split_of
from spacy_w2v.corpus.prepare import write_corpus
from spacy_w2v.corpus.readers.files import FILE
from spacy_w2v.corpus.readers.sources import Sides, TextSource, chosen_source
from spacy_w2v.corpus.store import Corpus
from spacy_w2v.errors import InputError, suggestion, warn
from spacy_w2v.io.manifests import CORPUS
from spacy_w2v.io.outputs import OutputFolder
from spacy_w2v.io.progress import meter
from spacy_w2v.settings.comparing import ChangeSettings
from spacy_w2v.settings.declarations import among, checked, with_defaults
from spacy_w2v.settings.signatures import shows_settings
from spacy_w2v.settings.text import TextSettings, group_fields, text_settings
from spacy_w2v.training.train import train
from spacy_w2v.vectors.matrix import Matrix, lengths
from spacy_w2v.vectors.nearest import nearest
from spacy_w2v.vocab.tokens import as_prose

NEIGHBORS, EXAMPLE_REACH = 8, 12
FEWEST_FOUND = 0.01  # a test must be able to flag this share of the words, or one of them


@shows_settings
def change(
    first: TextSource,
    second: TextSource | None = None,
    *,
    words: str | Iterable[str] = (),
    progress: bool = True,
    **settings: Unpack[ChangeSettings],
) -> Changes:
    """Rank words by how differently two texts use them, and say which differ beyond chance.

    Args:
        first: Text as `prepare` takes it, or a prepared corpus.
        second: The other. Without it, `by` and `at` cut the first in two.
        words: Test these alone.
        progress: Show progress on stderr.
    """
    values: Any = with_defaults(ChangeSettings, given := checked(ChangeSettings, settings))
    by, at, group = values["by"], values["at"], group_fields(values)
    if (second is None) != (by is not None) or (by is None) != (at is None):
        raise InputError("Give two texts, or one text with --by FIELD and --at VALUE.")
    sources = [first] if second is None else [first, second]
    names = tuple(
        os.fspath(one) if isinstance(one, str | os.PathLike) else name
        for one, name in ((first, "first"), (second, "second"))
    )
    reading = text_settings(
        among(TextSettings, given) | {"group": [*filter(None, [by]), *(group or [FILE])]}
    )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        with meter("reading", progress) as shown:
            both = Sides([chosen_source(source, None) for source in sources])
            corpus = write_corpus(
                both, OutputFolder(Path(folder, "corpus"), CORPUS), shown, reading
            )
        split = split_of(corpus, group, by, at, (names[0], names[1]))
        return _compared(
            corpus, split, [words] if isinstance(words, str) else [*words], values, progress
        )


def _compared(
    corpus: Corpus, split: Split, asked: list[str], settings: Any, progress: bool
) -> Changes:
    counts, lexicon, least = side_counts(corpus, split), corpus.lexicon(), settings["min_count"]
    candidates = np.flatnonzero(counts.min(0) >= least)
    tested = np.unique([_row(lexicon, word) for word in asked]) if asked else candidates
    rare = [
        f"{lexicon.words[row]!r} ({counts[0, row]:,} and {counts[1, row]:,} times)"
        for row in np.setdiff1d(tested, candidates)
    ]
    tested, groups = np.intersect1d(tested, candidates), np.bincount(split.is_second).tolist()
    about: tuple[Any, Any, Any, str] = (
        split.names,
        tuple(counts.sum(1).tolist()),
        tuple(groups),
        split.kind,
    )
    left = f"out {', '.join(rare)}" if rare else "none"
    lacking = f"A word must be seen {least} times on each side, which leaves {left}."
    if not len(tested):
        return Changes(
            [], *about, 0, _too_small(f"{lacking} Give more text, or lower --min-count.")
        )
    if rare:
        warn(lacking)
    if split.kind == "runs of texts":
        warn(
            "Runs of texts are shuffled, so one long document's own words may pass for change. "
            "Name its field with --group."
        )
    vectors = train(
        corpus,
        progress=progress,
        distributed=False,
        seed=settings["seed"],
        workers=settings["workers"],
        backend="numba",
    )
    with meter("finding each word's uses", progress) as shown, threadpool_limits(1):
        contexts = Contexts(corpus, split, counts, vectors.matrix)
        contexts.index(candidates, settings["seed"])
        means, examples = np.zeros((2, len(candidates), vectors.dim), np.float32), {}
        places = candidates.searchsorted(tested)

        def visit(number: int, uses: Uses) -> None:
            means[:, places[number]] = own = side_means(uses, split.is_second)
            examples[number] = _examples(contexts, uses, own, lexicon.words)

        verdicts = shuffled(contexts, tested, settings["shuffles"], settings["seed"], shown, visit)
        shown.stage("finding neighbours")
        for place in np.setdiff1d(np.arange(len(candidates)), places).tolist():
            means[:, place] = side_means(contexts.uses(candidates[place]), split.is_second)
    names = [lexicon.words[row] for row in candidates.tolist()]
    neighbors = [_neighbors(side, places, names) for side in means]
    words = [
        WordChange(
            *(
                names[places[n]],
                float(verdicts.changes[n]),
                bool(verdicts.q_values[n] <= FALSE_DISCOVERY),
            ),
            *(
                float(verdicts.p_values[n]),
                float(verdicts.q_values[n]),
                tuple(counts[:, tested[n]].tolist()),
            ),
            *((neighbors[0][n], neighbors[1][n]), examples[n]),
        )
        for n in np.argsort(-verdicts.changes, kind="stable").tolist()
    ]
    return Changes(
        words,
        *about,
        verdicts.shuffles,
        _why_too_small(groups, split.kind, words, settings["shuffles"]),
    )


def _row(lexicon: Any, word: str) -> int:
    if (row := lexicon.find(str(word))) is None:
        raise InputError(
            f"{word!r} is in neither text.{suggestion(str(word), lexicon.words[:50_000])}"
        )
    return int(row)


def _too_small(reason: str) -> str:
    warn(message := f"The text is too small to tell. {reason}")
    return message


def _why_too_small(
    groups: list[int], kind: str, words: list[WordChange], shuffles: int
) -> str | None:
    """With sides of one size, each split has its mirror."""
    splits = comb(sum(groups), groups[0]) // (1 + (groups[0] == groups[1]))
    needed = min(len(words), 1 / FEWEST_FOUND) / FALSE_DISCOVERY
    if min(splits, shuffles) >= needed or any(word.significant for word in words):
        return None
    if splits >= needed:
        return _too_small(f"Flagging a word takes {needed:,.0f} shuffles. Raise --shuffles.")
    return _too_small(
        f"{groups[0]} and {groups[1]} {kind} can be split in {splits:,} ways, and flagging a word "
        f"takes {needed:,.0f}. Give more of them, or test a few words with --word."
    )


def _examples(contexts: Contexts, uses: Uses, means: Matrix, words: list[str]) -> tuple[str, str]:
    """On each side, the use that is most like that side's and unlike the other's."""
    leaning, sides = uses.contexts @ (means[1] - means[0]), contexts.side_of(uses.places)
    best = np.where(sides, -np.inf, -leaning).argmax(), np.where(sides, leaning, -np.inf).argmax()
    first, second = (
        as_prose(contexts.passage(uses.places[one], EXAMPLE_REACH), words) for one in best
    )
    return first, second


def _neighbors(means: Matrix, places: Any, names: list[str]) -> list[list[str]]:
    """The words whose mean contexts on this side are nearest."""
    norms, count = lengths(means), min(NEIGHBORS + 1, len(means))
    rows = nearest(means, norms, (means / norms[:, None])[places, None], count, device="cpu")[0]
    return [
        [names[row] for row in some if row != own][:NEIGHBORS]
        for own, some in zip(places.tolist(), rows.tolist(), strict=True)
    ]

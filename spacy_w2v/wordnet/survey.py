"""Over a vocabulary: how neighbours are related in WordNet, and what WordNet lacks."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from spacy_w2v.embeddings.word_vectors import WordVectors
from spacy_w2v.errors import InputError, check_count
from spacy_w2v.evaluation.measures import ranks
from spacy_w2v.io.frames import frame
from spacy_w2v.wordnet.thesaurus import PARTS_OF_SPEECH, RELATIONS, Thesaurus

if TYPE_CHECKING:
    from pandas import DataFrame

BANDS = (1000, 3000, 10_000, 30_000, 100_000)  # of rank by frequency
EXAMPLES = 12
RANDOM_PAIRS = 20_000  # enough for a baseline


@dataclass(frozen=True)
class Group:
    """Figures for some of the words. Each is None where there is nothing to measure."""

    words: int
    neighbors: dict[str, float]  # the share in each relation
    random: dict[str, float]  # the same for words drawn at random
    synonym_recall: float | None  # the share of their synonyms found among their neighbours
    synonym_pairs: int
    antonym_pairs: int
    synonym_cosine: float | None  # the mean
    antonym_cosine: float | None
    auc: float | None  # the chance that a synonym is closer than an antonym


@dataclass(frozen=True)
class Lacking:
    """The words of letters alone that WordNet lacks, in one band of frequency."""

    share: float
    commonest: list[str]


@dataclass(frozen=True)
class Survey:
    words: int  # the first so many, among which neighbours are sought too
    topn: int
    groups: dict[str, Group]  # "all" that WordNet has, by part of speech, and by frequency
    lacking: dict[str, Lacking]

    def to_pandas(self) -> "DataFrame":
        """A row for each group, with its neighbours' share in each relation."""
        rows = [vars(group) | group.neighbors for group in self.groups.values()]
        table = frame(rows, index=[*self.groups]).drop(columns=["neighbors", "random"])
        return table.rename_axis("group")


@dataclass
class _Tally:
    words: int = 0
    neighbors: list[str] = field(default_factory=list)  # relations
    random: list[str] = field(default_factory=list)
    recalled: int = 0
    synonyms: list[float] = field(default_factory=list)  # cosines
    antonyms: list[float] = field(default_factory=list)

    def group(self) -> Group:
        synonyms, antonyms, auc = len(self.synonyms), len(self.antonyms), None
        if synonyms and antonyms:
            cosines = np.array(self.synonyms + self.antonyms)
            mean_rank = ranks(cosines, np.ones((1, len(cosines))))[0, :synonyms].mean()
            auc = float((mean_rank - (synonyms + 1) / 2) / antonyms)
        return Group(
            self.words,
            _shares(self.neighbors),
            _shares(self.random),
            self.recalled / synonyms if synonyms else None,
            synonyms,
            antonyms,
            float(np.mean(self.synonyms)) if synonyms else None,
            float(np.mean(self.antonyms)) if antonyms else None,
            auc,
        )


def _shares(relations: list[str]) -> dict[str, float]:
    counts = Counter(relations)
    return {name: counts[name] / max(1, len(relations)) for name in RELATIONS}


def survey(wordnet: Thesaurus, vectors: WordVectors, words: int, topn: int) -> Survey:
    check_count("words", words)
    vectors.require_words()
    ranked = vectors.commonest_first()
    if ranked is None and len(vectors) > words:  # then an even spread is the fair sample
        spread = np.argsort(np.arange(len(vectors)) % -(-len(vectors) // words), stable=True)
        vectors = WordVectors(vectors.lexicon.reordered(spread), vectors.matrix[spread])
    vectors = (vectors if ranked is None else ranked).first(words)
    names, unit = vectors.words, vectors.unit(slice(None))
    rows = [row for row, word in enumerate(names) if word in wordnet and unit[row].any()]
    if len(rows) < 2:
        raise InputError(
            f"Of these {len(names):,} words, {len(rows)} are in WordNet and have a vector other "
            "than zeros: too few to compare. WordNet covers English only."
        )
    nearest = vectors.most_similar_batch([names[row] for row in rows], topn)
    each = min(len(max(nearest, key=len)), -(-RANDOM_PAIRS // len(rows)))
    draws = np.random.default_rng(0).integers(len(names) - 1, size=(len(rows), each))
    band_of = _bands(len(names), () if ranked is None else BANDS)
    find = cache(vectors.find)
    tallies: dict[str, _Tally] = defaultdict(_Tally)
    for row, found, drawn in zip(rows, nearest, draws.tolist(), strict=True):
        word = names[row]
        neighbors = [wordnet.relation(word, other) for other, _ in found]
        random = [wordnet.relation(word, names[other + (other >= row)]) for other in drawn]
        synonyms = _partners(wordnet, find, word, "synonym", wordnet.synonyms(word))
        antonyms = _partners(wordnet, find, word, "antonym", wordnet.antonyms(word))
        near = set().union(*(wordnet.entry(other).bases for other, _ in found))
        recalled = sum(lemma in near for lemma in synonyms.values())
        cosines = (unit[[*synonyms, *antonyms]] @ unit[row]).tolist()
        for name in ("all", wordnet.part_of_speech(word) or "", band_of(row)):
            tally = tallies[name]
            tally.words += 1
            tally.neighbors += neighbors
            tally.random += random
            tally.recalled += recalled
            tally.synonyms += cosines[: len(synonyms)]
            tally.antonyms += cosines[len(synonyms) :]
    order = dict.fromkeys(["all", *PARTS_OF_SPEECH.values(), *tallies])
    groups = {name: tallies[name].group() for name in order if name in tallies}
    return Survey(len(names), topn, groups, _lacking(wordnet, names, band_of))


def _partners(
    wordnet: Thesaurus,
    find: Callable[[str], int | None],
    word: str,
    relation: str,
    lemmas: list[str],
) -> dict[int, str]:
    """The rows and lemmas of those that have vectors, and are in no closer relation."""
    rows = ((find(lemma), lemma) for lemma in lemmas)
    return {
        row: lemma.lower().replace(" ", "_")
        for row, lemma in rows
        if row is not None and wordnet.relation(word, lemma) == relation
    }


def _bands(count: int, bands: tuple[int, ...]) -> Callable[[int], str]:
    ends = [*(end for end in bands if end < count), count]
    names = [
        f"words {start + 1:,} to {end:,}" for start, end in zip([0, *ends], ends, strict=False)
    ]
    return lambda row: names[bisect(ends, row)]


def _lacking(
    wordnet: Thesaurus, words: list[str], band_of: Callable[[int], str]
) -> dict[str, Lacking]:
    bands = defaultdict(list)
    for row, word in enumerate(words):
        if word.isalpha():
            bands[band_of(row)].append(word)
    lacked = {name: [word for word in some if word not in wordnet] for name, some in bands.items()}
    return {n: Lacking(len(some) / len(bands[n]), some[:EXAMPLES]) for n, some in lacked.items()}

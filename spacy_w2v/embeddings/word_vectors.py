"""`WordVectors`: all that users call on a table of vectors. The work is done elsewhere."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from spacy_w2v.errors import InputError
from spacy_w2v.host.imports import import_spacy
from spacy_w2v.io.frames import frame
from spacy_w2v.io.inputs import PathLike
from spacy_w2v.settings.gensim_names import ATTRIBUTES, translation
from spacy_w2v.settings.loading import Precision, Writable
from spacy_w2v.vectors.components import centered
from spacy_w2v.vectors.intervals import Estimate
from spacy_w2v.vectors.items import Hits, Items
from spacy_w2v.vectors.matrix import Matrix, read_only
from spacy_w2v.vectors.predictions import Predictions, likeliest
from spacy_w2v.vectors.pruning import PruningCost, prune
from spacy_w2v.vectors.queries import Answers, Neighbors, answer
from spacy_w2v.vectors.table import UnknownWordError, VectorTable, Word, checked_word
from spacy_w2v.vocab.lexicon import as_word
from spacy_w2v.vocab.tokens import words_of

if TYPE_CHECKING:
    from gensim.models import KeyedVectors
    from pandas import DataFrame
    from spacy.language import Language

    from spacy_w2v.embeddings.sentences import Embedder

WordCounts = Mapping[Any, float] | None
INTEGER = re.compile("0|-?[1-9][0-9]{0,99}")
Terms = Word | Iterable[Any] | None
Combination = Literal["add", "mul"]


class WordVectors(VectorTable):
    """A vector for each word: from `train`, from `load`, or `WordVectors(words, matrix)`."""

    def __getitem__(self, words: Word | Iterable[Word]) -> Matrix:
        """A copy of a word's vector, or a row for each of several words."""
        if isinstance(words, str | bytes) or not np.iterable(words):
            return self.vector(words)  # type: ignore[arg-type]
        return self.vectors_of([*map(checked_word, words)])

    def __repr__(self) -> str:
        facts = [f"{len(self):,} words", f"{self.dim} dimensions"]
        facts += [f"{len(self.subwords.table):,} subword buckets"] if self.subwords else []
        facts += [f"{len(self.items.labels):,} {self.items.kind}"] if self.items else []
        if self.record:
            facts.append(f"{self.settings['method']} on {self.record.tokens:,} tokens")
        first = [f"{word!r:.22}" for word in self.words[:5]] + ["..."] * (len(self) > 5)
        return f"<WordVectors: {', '.join(facts)}; [{', '.join(first)}]>"

    if not TYPE_CHECKING:  # or a type checker would accept any name

        def __getattr__(self, name: str) -> Any:
            message = f"'WordVectors' object has no attribute {name!r}."
            raise AttributeError(message + translation(name, ATTRIBUTES), name=name, obj=self)

    @property
    def context(self) -> Matrix | None:
        """The output vectors, if we trained them."""
        record = self.record
        return read_only(record.outputs) if record and record.output_kind == "contexts" else None

    @property
    def items(self) -> Items | None:
        """The labels and vectors of an LSA model's documents, or a pair-pattern model's pairs."""
        return self.record.items if self.record else None

    @property
    def singular_values(self) -> list[float]:
        return self.record.singular_values if self.record else []

    @property
    def settings(self) -> dict[str, Any]:
        return self.record.settings if self.record else {}

    @property
    def losses(self) -> list[float]:
        """Each epoch's mean loss."""
        return self.record.losses if self.record else []

    def similarity(self, first: Word, second: Word) -> float:
        """The cosine of two words."""
        return float(self.direction(first) @ self.direction(second))

    @cached_property
    def replicates(self) -> list["WordVectors"]:
        """The vectors of each resample, if these were trained with `replicates`."""
        tables = self.record.replicates if self.record else None
        return [] if tables is None else [WordVectors(self.lexicon, table) for table in tables]

    def estimate(
        self, measure: Callable[["WordVectors"], float], bound: float = np.inf
    ) -> Estimate:
        """A figure and its 95% interval, as in `estimate(lambda v: v.similarity("a", "b"))`.

        Replicates that lack a word are left out. The interval stays within `bound` of zero.
        """
        value, found = measure(self), []
        for replicate in self.replicates:
            with suppress(UnknownWordError):
                found.append(measure(replicate))
        return Estimate.of(value, found, bound)

    def recurrence(
        self, query: Terms, topn: int = 10, *, method: Combination = "add"
    ) -> dict[str, float]:
        """For each of a query's neighbours, the share of the replicates in which it is one too."""
        if not self.replicates:
            raise InputError("These vectors have no replicates. Train with --replicates 20.")
        seen: Counter[str] = Counter()
        for replicate in self.replicates:
            with suppress(UnknownWordError):
                seen.update(
                    word for word, _ in replicate.most_similar(query, topn=topn, method=method)
                )
        neighbors = self.most_similar(query, topn=topn, method=method)
        return {word: seen[word] / len(self.replicates) for word, _ in neighbors}

    def most_similar(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int = 10,
        *,
        exclude: Iterable[str] = (),
        method: Combination = "add",
        restrict_vocab: int | None = None,
        device: str | None = None,
    ) -> Neighbors:
        """The words closest to the positive terms less the negative ones, by 3CosAdd ("add") or
        3CosMul ("mul"), among the first `restrict_vocab` words.

        A term is a word, a raw vector, a (term, weight) pair or a sum such as "king - man + woman".
        A word counts as its unit vector, and is left out of the answer, as are those to `exclude`.
        """
        query = {"positive": positive, "negative": negative, "exclude": exclude}
        return answer(self, [query], topn, method, restrict_vocab, device)[0]

    def most_similar_batch(
        self,
        queries: Iterable[Any],
        topn: int = 10,
        *,
        method: Combination = "add",
        restrict_vocab: int | None = None,
        device: str | None = None,
    ) -> Answers:
        """`most_similar` for each query: its positive terms, or a mapping of its terms."""
        if isinstance(queries, str | Mapping) or not np.iterable(queries):
            raise InputError(f"Expected a list of queries; got {queries!r:.60}.")
        return answer(self, queries, topn, method, restrict_vocab, device)

    def analogy(
        self, a: Word, b: Word, c: Word, topn: int = 10, *, method: Combination = "add"
    ) -> Neighbors:
        """`a` is to `b` as `c` is to what?"""
        return self.most_similar(
            [checked_word(b), checked_word(c)], [checked_word(a)], topn, method=method
        )

    def odd_one_out(self, words: Iterable[Word]) -> Word:
        """The word furthest from the mean of all their unit vectors."""
        words = list(words) if as_word(words) is None else [checked_word(words)]
        if len(words) < 3:
            raise InputError(f"The odd one out needs a list of three words or more; got {words}.")
        unit = np.array([*map(self.direction, words)])
        return words[int((unit @ unit.mean(0)).argmin())]

    def likely_contexts(self, word: Word, topn: int = 10) -> Predictions:
        """The words that a trained model most expects near this one, with their probabilities."""
        return likeliest(self, [checked_word(word)], topn)

    def likely_missing(self, context: Iterable[str], topn: int = 10) -> Predictions:
        """The words that it most expects amid these, with their probabilities."""
        return likeliest(self, [*words_of(self.lexicon, context)], topn)

    def search(
        self, query: str | Iterable[str], topn: int = 10, *, texts: Iterable[Any] | None = None
    ) -> Hits:
        """The `texts` nearest to a query. Without them, an LSA model's own documents, or the pairs
        that a pair-pattern model finds related as a pair "a:b" or (a, b) is."""
        if texts is not None:
            return self.embedder.search(query, texts, topn)
        if self.items is None:
            raise InputError("Name the texts to search: --texts FILE, or in Python texts=[...].")
        return self.items.search(self, query, topn)

    @cached_property
    def embedder(self) -> "Embedder":
        from spacy_w2v.embeddings.sentences import Embedder

        return Embedder(self)

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in vars(self).items()
            if name not in ("embedder", "replicates", "_shortlist")
        }

    def embed(
        self,
        texts: str | Iterable[Any],
        weighting: Literal["mean", "sif"] = "mean",
        *,
        components: int = 0,
        counts: WordCounts = None,
    ) -> Matrix:
        """A vector for a string or Doc, or a row for each of several strings, token lists or Docs.

        `weighting` is "mean" or "sif". Unknown words are ignored. So many top `components` of the
        result are removed. `counts` stand in for the vectors' own.
        """
        if isinstance(texts, str) and weighting == "mean" and components == 0:
            return self.embedder.mean(texts)
        if isinstance(texts, str) or hasattr(texts, "vocab"):
            return self.embedder.embed([texts], weighting, components, counts)[0]
        return self.embedder.embed(texts, weighting, components, counts)

    def centered(self, components: int = 0) -> "WordVectors":
        """These vectors less their mean and their first principal `components`."""
        self.require_words()
        buckets = [self.subwords.table] if self.subwords else []  # their means move as they do
        matrix, *moved = centered(self.matrix, self.filled, buckets, components)
        subwords = self.subwords and replace(self.subwords, table=moved[0])
        return WordVectors(self.lexicon, matrix, subwords=subwords)

    def pruned(
        self, rows: int, *, counts: WordCounts = None, device: str | None = None
    ) -> tuple["WordVectors", PruningCost]:
        """The commonest `rows`, with each other word as a spelling of its nearest, and the cost."""
        self.warn_of_lost_subwords("A pruned table")
        lexicon, matrix, cost = prune(self, rows, counts, device)
        return WordVectors(lexicon, matrix), cost

    def save(
        self,
        path: PathLike,
        format: Writable | None = None,
        *,
        precision: Precision | None = None,
        replace_spaces: str | None = None,
        force: bool = False,
    ) -> None:
        """Write the vectors atomically, in `format` or in the one that the suffix implies."""
        from spacy_w2v.formats.destination import Destination, names_a_file

        # Unlike `convert`, this takes a name such as model.final for a folder's.
        format = format or (None if names_a_file(Path(path)) else "native")
        Destination.of(path, format, replace_spaces, force, precision).write(self)

    def to_spacy(self, nlp: "Language | None" = None) -> "Language":
        """Put the vectors into `nlp`, or into a blank pipeline with their tokenizer."""
        import_spacy()
        from spacy_w2v.formats.spacy_vocab import to_spacy

        return to_spacy(self, nlp)

    def to_gensim(self) -> "KeyedVectors":
        """A copy as gensim's `KeyedVectors`, with the counts if they are known.

        If all words are integer ids, its keys are integers. gensim would take any other integer
        for a row's number.
        """
        from spacy_w2v.formats.gensim import to_gensim

        self.verify()
        keyed = to_gensim(self)
        if all(map(INTEGER.fullmatch, keyed.index_to_key)):
            keyed.index_to_key = [*map(int, keyed.index_to_key)]
            keyed.key_to_index = {int(key): row for key, row in keyed.key_to_index.items()}
        return keyed

    def to_pandas(self) -> "DataFrame":
        """A copy with a row for each word, indexed by the words."""
        return frame(np.array(self.matrix), index=self.words).rename_axis("word")


def require_vectors(vectors: object) -> None:
    if not isinstance(vectors, WordVectors):
        raise InputError(
            f"Expected WordVectors, not {type(vectors).__name__}. Use spacy_w2v.load, which takes "
            "a path, a spaCy pipeline or gensim's vectors."
        )

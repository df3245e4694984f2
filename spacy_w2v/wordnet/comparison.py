"""`WordNet`: the thesaurus, with its comparisons with vectors."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

from spacy_w2v.embeddings.word_vectors import WordVectors, require_vectors
from spacy_w2v.errors import NotInstalledError, warn
from spacy_w2v.evaluation.benchmarks import benchmarks
from spacy_w2v.evaluation.datasets import Pairs
from spacy_w2v.evaluation.outcomes import Vocabulary
from spacy_w2v.evaluation.scores import SIMILARITY_WORDS
from spacy_w2v.io.frames import frame
from spacy_w2v.settings.scoring import BenchmarkSettings
from spacy_w2v.settings.signatures import shows_settings
from spacy_w2v.wordnet.ratings import Ratings, agreement
from spacy_w2v.wordnet.retrofit import Change, retrofit
from spacy_w2v.wordnet.survey import Survey, survey
from spacy_w2v.wordnet.thesaurus import Sense, Thesaurus

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Neighbor:
    word: str
    similarity: float
    relation: str


@dataclass(frozen=True)
class WordView:
    """A word as WordNet has it, beside its neighbours."""

    senses: list[Sense]
    neighbors: list[Neighbor]

    def to_pandas(self) -> "DataFrame":
        """The neighbours."""
        return frame(self.neighbors)


class WordNet(Thesaurus):
    """WordNet from `path`, nltk's data folder or the system's, to hold against vectors."""

    def explain(self, vectors: WordVectors, word: str, topn: int = 10) -> WordView:
        """A word's senses, and its neighbours with their relation to it."""
        require_vectors(vectors)
        found = vectors.most_similar(word, topn=topn)
        neighbors = [Neighbor(other, cos, self.relation(word, other)) for other, cos in found]
        return WordView(self.senses(word), neighbors)

    def survey(self, vectors: WordVectors, words: int = 30_000, topn: int = 10) -> Survey:
        """How the `topn` neighbours of the commonest `words` are related to them."""
        require_vectors(vectors)
        return survey(self, vectors, words, topn)

    @shows_settings
    def ratings(self, vectors: WordVectors, **settings: Unpack[BenchmarkSettings]) -> Ratings:
        """Each measure against people's ratings."""
        require_vectors(vectors)
        vocabulary = Vocabulary.commonest(vectors, SIMILARITY_WORDS, case_sensitive=False)
        try:
            rated = {
                name: one for name, one in benchmarks(settings).items() if isinstance(one, Pairs)
            }
        except NotInstalledError as error:
            warn(f"There are no ratings to compare with. {error}")
            return Ratings()
        return Ratings({name: agreement(self, vocabulary, one) for name, one in rated.items()})

    def retrofit(self, vectors: WordVectors, rounds: int = 10) -> tuple[WordVectors, Change]:
        """New vectors in which synonyms are closer, and how far they moved."""
        require_vectors(vectors)
        return retrofit(self, vectors, rounds)

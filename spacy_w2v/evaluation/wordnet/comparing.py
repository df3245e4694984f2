"""`WordNet`: the thesaurus, with its comparisons with vectors."""

from dataclasses import dataclass
from typing import Any

from spacy_w2v.errors import NotInstalledError, warn
from spacy_w2v.evaluation.datasets import Pairs, benchmarks
from spacy_w2v.evaluation.outcomes import Vocabulary
from spacy_w2v.evaluation.scores import SIMILARITY_WORDS
from spacy_w2v.evaluation.wordnet.ratings import Agreement, agreement
from spacy_w2v.evaluation.wordnet.retrofitting import Change, retrofit
from spacy_w2v.evaluation.wordnet.survey import Survey, survey
from spacy_w2v.evaluation.wordnet.thesaurus import Sense, Thesaurus
from spacy_w2v.vectors.table import WordVectors, require_vectors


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

    def ratings(self, vectors: WordVectors, **files: Any) -> dict[str, Agreement]:
        """Each measure against people's ratings. `files` are as for `evaluate`."""
        require_vectors(vectors)
        vocabulary = Vocabulary.commonest(vectors, SIMILARITY_WORDS, case_sensitive=False)
        try:
            rated = {
                name: one for name, one in benchmarks(**files).items() if isinstance(one, Pairs)
            }
        except NotInstalledError as error:
            warn(f"There are no ratings to compare with. {error}.")
            return {}
        return {name: agreement(self, vocabulary, one) for name, one in rated.items()}

    def retrofit(self, vectors: WordVectors, rounds: int = 10) -> tuple[WordVectors, Change]:
        """New vectors in which synonyms are closer, and how far they moved."""
        require_vectors(vectors)
        return retrofit(self, vectors, rounds)

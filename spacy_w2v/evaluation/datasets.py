"""The built-in benchmarks, from the files that gensim installs.

Google's analogies: Mikolov and others, 2013. WordSim-353: Finkelstein and others, 2001.
SimLex-999: Hill, Reichart and Korhonen, 2015.
"""

from spacy_w2v.files import gensim_data

ANALOGIES = {"analogies": "questions-words.txt"}
SIMILARITIES = {"wordsim353": "wordsim353.tsv", "simlex999": "simlex999.txt"}


def _rows(file: str) -> list[list[str]]:
    lines = gensim_data(file).read_text(encoding="utf-8").splitlines()
    return [line.split() for line in lines if line and line[0] not in "#:"]


def questions(name: str) -> list[list[str]]:
    """Rows of a, b, c, d: a is to b as c is to d."""
    return _rows(ANALOGIES[name])


def rated_pairs(name: str) -> list[tuple[str, str, float]]:
    return [(first, second, float(rating)) for first, second, rating in _rows(SIMILARITIES[name])]

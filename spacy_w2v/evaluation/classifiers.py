"""Two quick classifiers of texts, on their mean vectors or on TF-IDF."""

import warnings
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from spacy_w2v.embeddings.word_vectors import WordVectors
from spacy_w2v.errors import InputError
from spacy_w2v.evaluation.outcomes import COSINES_AT_ONCE, Values
from spacy_w2v.evaluation.tasks import Task
from spacy_w2v.vectors.matrix import lengths, parts

NAMES = "nearest neighbour", "linear probe"
# The probe is logistic regression with this inverse penalty, on features of about length 1.
LOOSENESS, MOST_ITERATIONS = 20.0, 50


def by_vectors(vectors: WordVectors, task: Task) -> list[Values]:
    """For each classifier, 1 or 0 for each test text. One with no known word counts as wrong."""
    means, is_empty = vectors.embedder.means(text for text, _ in task.train + task.test)
    means /= lengths(means)[:, None]
    train, test = np.split(means, [len(task.train)])
    # Centred and scaled, vectors that all point one way get as much say as any others.
    centre = train.mean(0)
    scale = max(1 - float(centre @ centre), 1e-6) ** 0.5
    answers = (
        _nearest(train, test),
        _probed((train - centre) / scale, (test - centre) / scale, task),
    )
    return [_marked(task, rows) * ~is_empty[len(train) :] for rows in answers]


def by_tfidf(task: Task) -> list[Values]:
    """The same from scikit-learn's TF-IDF, on words of any length."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    counter = TfidfVectorizer(token_pattern=r"\w+|[^\w\s]", sublinear_tf=True, dtype=np.float32)
    try:
        train = counter.fit_transform(text for text, _ in task.train)
    except ValueError:
        raise InputError("The labelled texts are all empty. Check --text-field.") from None
    test = counter.transform(text for text, _ in task.test)
    return [_marked(task, rows) for rows in (_nearest(train, test), _probed(train, test, task))]


def _marked(task: Task, rows: Any) -> Values:
    """`rows` has, for each test text, a training text with the label that it was given."""
    given = (task.train[row][1] for row in rows.tolist())
    return np.array([one == label for one, (_, label) in zip(given, task.test, strict=True)], float)


def _nearest(train: Any, test: Any) -> Any:
    from sklearn.utils.extmath import safe_sparse_dot

    some = parts(test.shape[0], max(1, COSINES_AT_ONCE // train.shape[0]))
    products = (safe_sparse_dot(test[part], train.T, dense_output=True) for part in some)
    return np.concatenate([cosines.argmax(1) for cosines in products])


def _probed(train: Any, test: Any, task: Task) -> Any:
    from sklearn.linear_model import LogisticRegression

    firsts: dict[str, int] = {}
    labels = [firsts.setdefault(label, row) for row, (_, label) in enumerate(task.train)]
    probe = LogisticRegression(C=LOOSENESS, max_iter=MOST_ITERATIONS)
    # It warns of stopping early, or of many labels. Its products are too small to share out.
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        return probe.fit(train, labels).predict(test)

"""The reader's three questions: are the vectors good, which set is better, and what to change."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from statistics import median_low

from spacy_w2v.embeddings.word_vectors import WordVectors
from spacy_w2v.errors import REMEDIES
from spacy_w2v.evaluation.results import Comparison, Difference, Scores
from spacy_w2v.report.grades import BUILT_IN, GRADES, scale_of
from spacy_w2v.settings.training import MULTILINGUAL_TEACHER, TEACHER

LITTLE_TEXT, MUCH_TEXT = 10_000_000, 100_000_000  # tokens
FEW_EPOCHS, LOW_COVERAGE, RISEN = 2, 0.8, 1.02
NO_GENSIM = f"they come with gensim, which was not installed. {REMEDIES['gensim']}"
ENGLISH = ("en", "xx")


@dataclass(frozen=True)
class Advice:
    reason: str
    options: str = ""


@dataclass(frozen=True)
class Verdict:
    grade: str  # empty where nothing could be graded
    findings: list[str]
    advice: list[Advice]


def is_english(vectors: WordVectors) -> bool:
    return vectors.lexicon.tokenization.lang in ENGLISH


def verdict(vectors: WordVectors, scores: Scores) -> Verdict:
    """The grade is the middle one of those on the built-in benchmarks."""
    graded = {name: one for name, one in scores.items() if scale_of(name).grade(one)}
    graded = graded if is_english(vectors) else {}
    findings = [*_on_own_task(scores)]
    if graded:
        each = (f"{scale_of(n).grade(one)} on {scale_of(n).title}" for n, one in graded.items())
        findings.append(f"For general English they are {_listed(each)}.")
    else:
        cause = "these vectors lack too many of their words"
        if not is_english(vectors):
            cause = "they are English"
        elif not BUILT_IN.keys() & scores.keys():
            cause = "they were left out" if find_spec("gensim") else NO_GENSIM
        findings.append(f"The built-in benchmarks give no grade, because {cause}.")
    ranks = [scale_of(name).rank(one) or 0 for name, one in graded.items()]
    return Verdict(
        GRADES[median_low(ranks)] if ranks else "", findings, [*_advice(vectors, scores)]
    )


def _on_own_task(scores: Scores) -> Iterator[str]:
    for name, one in scores.items():
        if name in BUILT_IN or one.score is None:
            continue
        if one.tfidf is None:
            yield f"On {name} they score {one.score:.3f}."
            continue
        standing = ("not clearly different from", "better than", "worse than")[
            _sign(one.tfidf.lead)
        ]
        yield (
            f"By {name}, they label {one.score:.1%} of your texts correctly. That is "
            f"{standing} word counts alone ({one.tfidf.score:.1%})."
        )


def _advice(vectors: WordVectors, scores: Scores) -> Iterator[Advice]:
    settings, losses, record = vectors.settings, vectors.losses, vectors.record
    teacher = f"--teacher {TEACHER if is_english(vectors) else MULTILINGUAL_TEACHER}"
    if losses and losses[-1] > RISEN * min(losses):
        rate = f"--learning-rate {settings['learning_rate'] / 2:g}"
        yield Advice("The loss ended above its lowest point, so try a lower rate.", rate)
    if (
        record
        and record.tokens < MUCH_TEXT
        and settings.get("epochs", FEW_EPOCHS + 1) <= FEW_EPOCHS
    ):
        yield Advice("There were few passes over the text. Leave out --epochs to get the default.")
    if record is None:
        reason = "To fit these vectors to your own words, go on training them on your text."
        yield Advice(reason, "spacy-w2v train TEXT -o adapted --init VECTORS")
    elif "teacher" not in settings:
        if record.tokens < LITTLE_TEXT and "init" not in settings:
            yield Advice(
                f"Add text. These had {record.tokens:,} tokens, and text alone gives good vectors "
                f"from about {LITTLE_TEXT:,}."
            )
        yield Advice("Train with a teacher, which helps more than any other setting.", teacher)
    if any(one.tfidf and _sign(one.tfidf.lead) < 1 for one in scores.values()):
        yield Advice("Put your task's training texts into the corpus, without their labels.")
    pairs = [scores[name] for name in ("wordsim353", "simlex999") if name in scores]
    share = sum(one.covered for one in pairs) / max(1, sum(one.total for one in pairs))
    if record and is_english(vectors) and 0 < share < LOW_COVERAGE and not vectors.subwords:
        yield Advice(
            f"These vectors cover only {share:.0%} of the built-in benchmarks' word pairs. If they "
            "must handle words that your text lacks, use subwords.",
            "--subwords",
        )


def ranking(scores: Comparison) -> list[str]:
    """Which set is better, and then how each two compare. The user's own benchmarks decide if there
    are any. A lead counts only if its interval excludes zero."""
    names = [*next(iter(scores.values()))]
    own = [name for name in names if name not in BUILT_IN]
    leads: dict[tuple[str, str], list[str]] = {}
    for label, some in scores.items():
        for name, one in some.items():
            for other, difference in one.differences.items():
                for pair, sign in {(label, other): 1, (other, label): -1}.items():
                    leads.setdefault(pair, []).extend([name] * (_sign(difference) == sign))
    if not leads:
        return ["They share too few test items to be compared, or have no scores."] * (
            len(scores) > 1
        )

    def is_ahead(label: str, other: str) -> bool:
        return any(name in (own or names) for name in leads.get((label, other), ()))

    def beats(label: str, other: str) -> bool:
        return is_ahead(label, other) and not is_ahead(other, label)

    best = [one for one in scores if all(beats(one, other) for other in scores.keys() - {one})]
    where = "on your own data" if own else "on these benchmarks"
    answer = f"{best[0]} is better {where}." if best else f"No set is clearly better {where}."
    if own and any(name in BUILT_IN for some in leads.values() for name in some):
        answer += " The general benchmarks below do not count toward that."
    return [
        answer,
        *(
            f"{label} is ahead of {other} on {_listed(scale_of(name).title for name in some)}."
            for (label, other), some in leads.items()
            if some
        ),
    ]


def _sign(difference: Difference) -> int:
    """0 unless the whole interval is on one side of zero."""
    if difference.low is None or difference.high is None:
        return 0
    return (difference.low > 0) - (difference.high < 0)


def _listed(items: Iterable[str]) -> str:
    *rest, last = items
    return f"{', '.join(rest)} and {last}" if rest else last

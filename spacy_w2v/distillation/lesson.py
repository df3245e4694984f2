"""What the teacher is asked: each word alone, and a sample of the corpus's sentences."""

import random
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from spacy_w2v.corpus.store import Corpus
from spacy_w2v.distillation.sentences import sample_sentences
from spacy_w2v.distillation.table import COMMON_WORDS, Lesson
from spacy_w2v.distillation.teacher import Teacher
from spacy_w2v.errors import InputError, warn
from spacy_w2v.io.parts import Parts
from spacy_w2v.io.progress import Meter
from spacy_w2v.vectors.matrix import Matrix, lengths, parts
from spacy_w2v.vocab.lexicon import Lexicon
from spacy_w2v.vocab.tokens import as_prose

# A tokenizer drops the first of these, and makes its unknown token of the second unless it reads
# bytes. A word that is as near to either as this share of the words' spread was not read.
UNREADABLE, NEAR = ["\u200b", "\U00013000"], 0.05
TEXTS_IN_A_PART, TRIED_CASES = 1024, 16
MUCH_UNREAD = 0.05  # of the tokens


def lesson_from(
    teacher: Teacher,
    kept: Parts,
    corpus: Corpus,
    lexicon: Lexicon,
    texts: int,
    seed: int,
    progress: Meter,
) -> Lesson:
    """The `lexicon` has the corpus's commonest words, and may have others after them."""
    progress.stage("choosing sentences")
    names = corpus.lexicon().words
    sentences = sample_sentences(corpus, names, texts, seed)
    capitals = _capitalised(teacher, lexicon)
    asked = [*lexicon.words, *capitals.values(), *(as_prose(one, names) for one in sentences)]
    cuts = np.cumsum([len(lexicon.words), len(capitals)])
    words, capitalised, targets = np.split(_answers(teacher, kept, asked, progress), cuts)
    words[[*capitals]] = (words[[*capitals]] + capitalised) / 2
    _blank_unread(words, teacher, lexicon)
    tokens = np.concatenate([np.zeros(0, np.int32), *sentences])
    distinct, places = np.unique(tokens, return_inverse=True)
    rows = np.array([lexicon.keys.get(names[token], -1) for token in distinct.tolist()], int)[
        places
    ]
    owners = np.repeat(np.arange(len(sentences)), [*map(len, sentences)])
    cells = owners[rows >= 0], rows[rows >= 0]
    bags = csr_array((np.ones(len(cells[0]), np.float32), cells), shape=(len(targets), len(words)))
    is_useful = (np.diff(bags.indptr) > 0) & targets.any(1)
    return Lesson(words, targets[is_useful], bags[is_useful])


def _capitalised(teacher: Teacher, lexicon: Lexicon) -> dict[int, str]:
    """By row, each folded word that was seen with a capital, if the teacher heeds case. To a
    multilingual one, `haus` is Indonesian for thirsty and only `Haus` is German."""
    spellings = lexicon.spellings.items() if lexicon.folded else ()
    seen = {row: key for key, row in spellings if key == lexicon.words[row].capitalize()}
    return seen if seen and teacher.heeds_case([*seen.values()][:TRIED_CASES]) else {}


def _answers(teacher: Teacher, kept: Parts, texts: list[str], progress: Meter) -> Matrix:
    order = np.argsort([*map(len, texts)], kind="stable")
    sizes = np.array([text.count(" ") + 1 for text in texts])
    rows = np.empty((len(texts), teacher.width), np.float32)
    progress.count(f"the teacher on {teacher.device}", int(sizes.sum()))
    batches, done = [order[part] for part in parts(len(texts), TEXTS_IN_A_PART)], 0
    random.Random(0).shuffle(batches)  # so that the pace so far shows the time that is left
    for places in batches:
        some = [texts[place] for place in places.tolist()]
        key = teacher.fingerprint, teacher.prompt, some
        rows[places] = kept.recall(key, len(some), partial(teacher.embed, some))
        progress.reach(done := done + int(sizes[places].sum()))
    return rows


def _blank_unread(words: Matrix, teacher: Teacher, lexicon: Lexicon) -> None:
    """Or all such words would be synonyms."""
    common = words[:COMMON_WORDS]
    spread = np.linalg.norm(common - common.mean(0), axis=1).mean()
    for blank in teacher.embed(UNREADABLE):
        words[np.linalg.norm(words - blank, axis=1) <= NEAR * spread] = 0
    is_unread = ~words.any(1)
    remedy = "Choose a teacher that knows this language, such as a multilingual one."
    if is_unread.all() or spread < 1e-5 * lengths(common).max():
        raise InputError(f"{teacher.name} cannot tell these words apart. {remedy}")
    if (share := np.average(is_unread, weights=lexicon.counts)) > MUCH_UNREAD:
        warn(
            f"{teacher.name} cannot read {share:.0%} of the tokens, such as "
            f"{lexicon.words[is_unread.argmax()]!r}, so those rest on the corpus alone. {remedy}"
        )

"""`train(teacher=...)`, with tiny sentence-transformers that are made here."""

from unittest.mock import patch

import numpy as np
import pytest
import torch
from command_line import result
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import random_array
from teachers import FILLERS, NAMES, WIDTH, texts_of, tokenizer_of, transformer

import spacy_w2v
from spacy_w2v import InputError, InputWarning, WordVectors
from spacy_w2v.distillation import lesson, sentences
from spacy_w2v.distillation.least_squares import ridge
from spacy_w2v.distillation.teacher import Teacher
from spacy_w2v.host.machine import has_gpu
from spacy_w2v.vocab.tokens import as_prose

QUICK = {"epochs": 1, "progress": False, "device": "cuda" if has_gpu() else "cpu"}


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    """It adds up its tokens' vectors. Fillers have short ones, which no word alone can show."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Normalize, StaticEmbedding

    tokenizer, folder = tokenizer_of("wordpiece"), tmp_path_factory.mktemp("teacher")
    table = np.random.default_rng(0).normal(size=(tokenizer.get_vocab_size(), WIDTH)).astype("f")
    table[[*map(tokenizer.token_to_id, [*FILLERS, *NAMES[::2]])]] *= 0.2
    table[tokenizer.token_to_id("bet")] = table[tokenizer.token_to_id("not")] + 0.1
    layers = [StaticEmbedding(tokenizer, table), Normalize()]
    SentenceTransformer(modules=layers).save(str(folder), create_model_card=False)
    return folder


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return spacy_w2v.prepare(texts_of(3000), tmp_path_factory.mktemp("names"), progress=False)


def agreement(vectors, teacher):
    """The correlation of the cosines among unseen sentences, by `doc.vector` and by the teacher."""
    texts = [*map(" ".join, texts_of(60, seed=1))]
    ours = np.array([doc.vector for doc in vectors.to_spacy().pipe(texts)])
    sides = ours, Teacher(str(teacher), None, "cpu").embed(texts)
    units = [side / np.linalg.norm(side, axis=1, keepdims=True) for side in sides]
    return np.corrcoef([(side @ side.T)[np.triu_indices(60, 1)] for side in units])[0, 1]


def test_the_fit_makes_plain_means_follow_the_teacher(corpus, teacher):
    alone, fitted = (
        spacy_w2v.train(corpus, teacher=teacher, teacher_texts=count, teacher_share=1, **QUICK)
        for count in (0, 3000)
    )
    assert fitted.most_similar("bet")[0][0] == "not"
    assert agreement(alone, teacher) < 0.75 < 0.9 < agreement(fitted, teacher)


def test_the_share_weighs_the_teacher_against_the_corpus(planted, teacher):
    """The teacher spells these words out, and knows nothing of their topics."""
    options = QUICK | {"epochs": 5, "sample": 0, "teacher": teacher, "teacher_texts": 0, "dim": 10}
    with pytest.warns(InputWarning, match="cannot read 100% of the tokens"):
        vectors = spacy_w2v.train(
            [*planted.texts(), *texts_of(9)], teacher_share=0.1, min_count=1, **options
        )
    assert {word for word, _ in vectors.most_similar("topic1a", topn=3)} == {
        "topic1b",
        "topic1c",
        "topic1d",
    }


@pytest.mark.parametrize("kind", ["wordpiece", "bpe", "unigram"])
def test_any_tokenizer_and_a_projection(corpus, tmp_path, kind):
    options = ["--teacher", transformer(tmp_path, kind), "--teacher-texts", 50, "--epochs", 1]
    found = result("train", corpus.path, "-o", tmp_path / "v", *options, "--teacher-prompt", "the ")
    vectors = spacy_w2v.load(tmp_path / "v")
    assert vectors.matrix.shape == (found["words"], found["dim"]) == (len(NAMES + FILLERS), WIDTH)
    assert vectors.filled.all()
    assert vectors.settings["teacher_prompt"] == "the "
    assert vectors.context is None


def test_the_prompt_is_applied(teacher):
    prompted, plain = (Teacher(str(teacher), prompt, "cpu") for prompt in ("bet ", None))
    np.testing.assert_allclose(prompted.embed(["dat"]), plain.embed(["bet dat"]), atol=1e-6)


def test_phrases_lent_words_and_subwords(teacher):
    texts = [" ".join(text) + " Bet Dot" for text in texts_of(600)]
    lent = WordVectors(["Bat", "BAT", "Batet", "batet", "☃"], np.ones((5, 3)))
    options = QUICK | {
        "teacher": teacher,
        "init": lent,
        "phrase_list": ["bet dot"],
        "teacher_share": 0.95,
    }
    plain, hashed = (spacy_w2v.train(texts=texts, subwords=on, **options) for on in (False, True))
    assert plain.words[-2:] == ["batet", "☃"]
    assert plain.filled.tolist() == [True] * (len(plain) - 1) + [False]  # the snowman is unread
    for vectors in (plain, hashed):
        [token] = vectors.to_spacy()("Bet Dot")
        np.testing.assert_allclose(token.vector, vectors["bet dot"], atol=1e-5)
        assert vectors.most_similar("bet")[0][0] in ("not", "bet dot")
    assert hashed["unseen"].any()


def test_a_stopped_pass_goes_on_and_a_finished_run_is_kept(corpus, teacher, tmp_path, monkeypatch):
    monkeypatch.setattr(lesson, "TEXTS_IN_A_PART", 50)
    options, asked, embed = QUICK | {"teacher": teacher, "teacher_texts": 458}, [], Teacher.embed

    def stopping(self, texts):
        asked.append(len(texts))
        if len(asked) == 7:
            raise KeyboardInterrupt
        return embed(self, texts)

    with patch.object(Teacher, "embed", stopping):
        with pytest.raises(KeyboardInterrupt):
            spacy_w2v.train(corpus, tmp_path / "v", **options)
        min((tmp_path / "v.parts").glob("?" * 64)).write_bytes(b"cut short")
        resumed = spacy_w2v.train(corpus, tmp_path / "v", resume=True, **options)
        assert asked.count(50) == 10 + 2
        assert spacy_w2v.train(corpus, tmp_path / "v", resume=True, **options).lexicon.seal
    assert [path.name for path in tmp_path.iterdir()] == ["v"]
    np.testing.assert_allclose(resumed.matrix, spacy_w2v.train(corpus, **options).matrix, atol=1e-2)
    assert not spacy_w2v.train(
        corpus, tmp_path / "v", resume=True, teacher_share=1, **options
    ).lexicon.seal


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dim": 17}, "gives 16 dimensions"),
        ({"dim": 3, "min_count": 2000}, "there are 2 words"),
        ({"teacher": "./missing"}, "is no folder"),
        ({"teacher": None, "teacher_share": 0.5}, "teacher_share needs a teacher"),
        ({"freeze": True}, "only lends its words"),
    ],
)
def test_refusals_come_before_the_pass(corpus, teacher, options, message):
    with patch.object(Teacher, "embed", None), pytest.raises(InputError, match=message):
        spacy_w2v.train(corpus, **QUICK | {"teacher": teacher} | options)


def test_no_model_an_unread_script_and_a_folder_in_the_way(corpus, teacher, write, tmp_path):
    with pytest.raises(InputError, match="Cannot load the teacher"):
        spacy_w2v.train(corpus, teacher=tmp_path, **QUICK)
    with pytest.raises(InputError, match="cannot tell these words apart"):
        spacy_w2v.train([["да", "нет"]], teacher=teacher, **QUICK)
    notes = write("v.parts/notes.txt", "mine")
    with pytest.raises(InputError, match="Delete or move it"):
        spacy_w2v.train(corpus, tmp_path / "v", teacher=teacher, **QUICK)
    assert notes.read_text() == "mine"


@given(st.lists(st.lists(st.sampled_from([0, *range(1, 30)]), max_size=70), min_size=1, max_size=4))
def test_spans_are_short_texts_or_pieces_within_one_sentence(texts):
    tokens = np.array([token for text in texts for token in (*text, -1)][:-1], np.int32)
    whole, pieces = (
        [tokens[a:b].tolist() for a, b in some] for some in sentences._spans(tokens, [0])
    )
    assert whole == [text for text in texts if 2 <= len(text) <= 32]
    assert all(2 <= len(piece) <= 14 and min(piece[:-1]) > 0 and piece[-1] >= 0 for piece in pieces)
    long = [token for text in texts if len(text) > 32 for token in text]
    assert 0 <= len(long) - sum(map(len, pieces)) <= long.count(0) + len(texts)


def test_a_sentence_is_spaced_as_prose():
    words = ["i", "do", "n't", ",", "it", "'s", ".5", "."]
    assert as_prose(np.arange(8), words) == "i don't, it's .5."


def test_ridge_against_the_closed_form():
    matrix = random_array((30, 12), density=0.3, format="csr", rng=0)
    targets, dense = np.random.default_rng(0).normal(size=(30, 3)), matrix.toarray()
    expected = np.linalg.solve(dense.T @ dense + 0.5 * np.eye(12), dense.T @ targets)
    np.testing.assert_allclose(
        ridge(matrix, torch.tensor(targets).float(), 0.5, 40), expected, atol=1e-4
    )


@pytest.mark.parametrize("heeds_case", [True, False])
def test_a_teacher_that_heeds_case_also_reads_words_with_their_capital(
    tmp_path, monkeypatch, heeds_case
):
    asked = []

    def encoded(self, texts, is_half):
        asked.append(texts)
        seeds = ([*(text if heeds_case else text.lower()).encode()] for text in texts)
        return np.float32([np.random.default_rng(seed).normal(size=WIDTH) for seed in seeds])

    teacher = transformer(tmp_path, "bpe")
    monkeypatch.setattr(Teacher, "_encoded", encoded)
    texts = ["Das Haus ist ALT", "das Haus ist neu"]
    spacy_w2v.train(texts=texts, lang="de", teacher=teacher, teacher_texts=0, **QUICK)
    words = {"das", "haus", "ist", "alt", "neu"}
    assert {*max(asked, key=len)} == words | ({"Das", "Haus"} if heeds_case else set())

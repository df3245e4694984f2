"""The wheel, as its users meet it."""

import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training.initialize import load_vectors_into_model
from spacy.util import load_model_from_init_py

import spacy_w2v
from spacy_w2v import InputError, WordVectors
from spacy_w2v.vectors.subwords import Subwords
from spacy_w2v.vocab.hashing import Hashing
from spacy_w2v.vocab.lexicon import Lexicon

TEXT = "the king met McDonald in New York\nthe queen met Straße and POS"
CHECK = """
import sys
sys.modules["spacy_w2v"] = None  # the wheel must not need the plugin
import spacy
spacy.util.registry._entry_point_factories.entry_points = False
from spacy.cli.init_config import init_config
from spacy.cli.train import train

def show(nlp):
    print([token.vector.tolist() for token in nlp("king King KING")])

nlp = spacy.load("en_royal")
print([token.text for token in nlp("in New York")])
show(nlp)
nlp.to_disk("saved")
show(spacy.load("saved"))
init_config(lang="en", pipeline=["textcat"]).to_disk("config.cfg")
paths = {"paths.train": "a.spacy", "paths.dev": "a.spacy", "paths.vectors": "en_royal"}
sys.stdout = sys.stderr
train("config.cfg", "trained", overrides=paths | {"training.max_steps": 1})
sys.stdout = sys.__stdout__
show(spacy.load("trained/model-last"))
"""


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    nlp, path = spacy.blank("en"), tmp_path_factory.mktemp("text") / "a.txt"
    nlp.tokenizer.add_special_case("New York", [{"ORTH": "New York"}])
    path.write_text(TEXT, encoding="utf-8")
    return spacy_w2v.train(path, model=nlp, dim=4)


def test_every_case_has_the_vector_after_installing_saving_and_spacy_train(vectors, tmp_path):
    wheel = spacy_w2v.package(vectors, tmp_path, name="royal")
    install = ["install", "--no-deps", "--no-index", "--target", tmp_path / "site", wheel]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    docs = list(spacy.blank("en").pipe(["king", "queen"]))
    for doc in docs:
        doc.cats = {label: float(label == doc.text) for label in ("king", "queen")}
    DocBin(docs=docs).to_disk(tmp_path / "a.spacy")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    lines = subprocess.check_output(
        [sys.executable, "-c", CHECK], cwd=tmp_path, env=environment, text=True
    ).splitlines()
    assert lines == ["['in', 'New York']", *[str([vectors["king"].tolist()] * 3)] * 3]
    (metadata,) = (tmp_path / "site").glob("*.dist-info/METADATA")
    needs = [line for line in metadata.read_text().splitlines() if line.startswith("Requires-Dist")]
    assert [need.split(">")[0] for need in needs] == ["Requires-Dist: spacy"]


SURVIVAL = """
import copy, multiprocessing, pickle, sys
import catalogue, importlib.metadata
sys.modules["torch"] = None
if sys.argv[1] == "without":
    sys.modules["spacy_w2v"] = None
    points = catalogue.AVAILABLE_ENTRY_POINTS
    points = [p for group in points.groups for p in points.select(group=group)]
    others = (p for p in points if not p.value.startswith("spacy_w2v"))
    catalogue.AVAILABLE_ENTRY_POINTS = importlib.metadata.EntryPoints(others)
import spacy

def show(doc):
    print(doc[-1].text, *doc[-1].vector)

if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    for name in sys.argv[2:]:
        nlp = spacy.load(name)
        nlp.to_disk("saved")
        for same in (nlp, copy.deepcopy(nlp), pickle.loads(pickle.dumps(nlp)), spacy.load("saved")):
            show(same("in NEW YORK"))
    show(next(nlp.pipe(["in NEW YORK"], n_process=2)))
"""


@pytest.mark.parametrize("plugin", ["with", "without"])
def test_wheels_with_phrases_and_subwords_survive_side_by_side(write, tmp_path, plugin):
    text, expected = write("a.txt", TEXT), []
    kinds = {"p": (["New York"], False), "s": (None, True), "both": (["New York"], True)}
    for name, (phrases, subwords) in kinds.items():
        vectors = spacy_w2v.train(text, dim=3, epochs=1, phrase_list=phrases, subwords=subwords)
        with zipfile.ZipFile(spacy_w2v.package(vectors, tmp_path, name=name)) as wheel:
            wheel.extractall(tmp_path)
        token = "NEW YORK" if phrases else "YORK"
        expected += [(token, vectors[token])] * (5 if name == "both" else 4)
    for metadata in tmp_path.glob("*.dist-info/METADATA"):
        assert metadata.read_text().count("Requires-Dist") == 1
    command = [sys.executable, write("use.py", SURVIVAL), plugin, "en_p", "en_s", "en_both"]
    lines = subprocess.check_output(command, cwd=tmp_path, text=True, timeout=200).splitlines()
    for line, (token, vector) in zip(lines, expected, strict=True):
        text, *values = line.rsplit(maxsplit=3)
        assert (text, [*map(float, values)]) == (token, pytest.approx(vector, abs=1e-6))


@pytest.mark.parametrize("subwords", [False, True])
def test_a_pipeline_that_spacy_train_made_keeps_words_and_phrases(write, tmp_path, subwords):
    vectors = spacy_w2v.train(write("a.txt", TEXT), phrase_list=["New York"], subwords=subwords)
    vectors.save(tmp_path / "vectors", "spacy")
    trained = spacy.blank("en")
    load_vectors_into_model(trained, tmp_path / "vectors")  # as `spacy train` does
    trained.to_disk(tmp_path / "trained")
    nlp = spacy.load(tmp_path / "trained")
    assert [token.has_vector for token in nlp("New York")] == [True, True]
    assert spacy_w2v.load(tmp_path / "trained").words == vectors.words
    nlp.add_pipe("w2v_phrases")
    assert [token.text for token in nlp("New York")] == ["New York"]


@pytest.mark.parametrize(
    ("lang", "words", "text"),
    [("zh", ["北京", "我", "在"], "我在北京"), ("en", ["sku-1", "sku-12", "box"], "box SKU-12")],
)
def test_words_that_the_tokenizer_would_split_are_put_together(write, tmp_path, lang, words, text):
    path = write("v.txt", "".join(f"{word} {row}.5 1.5\n" for row, word in enumerate(words)))
    vectors = spacy_w2v.load(path, lang=lang)
    doc = spacy_w2v.load(spacy_w2v.package(vectors, tmp_path)).to_spacy()(text)
    assert {token.lower_ for token in doc} <= {*words}
    assert all(token.has_vector for token in doc)
    assert vectors.embed(text) == pytest.approx(doc.vector)
    assert spacy_w2v.check(vectors, write("a.txt", text)).token_coverage == 1


def test_any_code_for_a_language_gives_spacys_own(write, tmp_path):
    loaded = spacy_w2v.load(write("v.txt", "a 0.5\nb 1.5\n"), lang="deu")
    trained = spacy_w2v.train(write("a.txt", "a b"), lang="deu", pretokenized=True)
    for vectors in (loaded, trained):
        with zipfile.ZipFile(spacy_w2v.package(vectors, tmp_path)) as wheel:
            wheel.extractall(folder := tmp_path / str(vectors.dim))
        assert load_model_from_init_py(folder / "de_vectors" / "__init__.py").lang == "de"


def test_spellings_seen_and_safe_variants_share_a_row(vectors):
    nlp = vectors.to_spacy()
    for spelling in ("McDonald", "MCDONALD", "New York", "Straße", "POS"):
        assert (nlp(spelling)[0].vector == vectors[spelling.lower()]).all()
    assert not nlp("STRASSE")[0].has_vector
    keys = nlp.vocab.vectors.most_similar(vectors["king"][None], n=1)[0]
    assert nlp.vocab.strings[keys[0, 0]] == "king"


def test_kept_case_gains_no_variants_and_sequences_stay_whole():
    texts = [["a-1,b", "A-1,B", "(c)"]]
    vectors = spacy_w2v.train(texts, keep_case=True, dim=4)
    doc = vectors.to_spacy()("a-1,b A-1,B (c) (C)")
    assert [token.has_vector for token in doc] == [True, True, True, False]
    assert (doc[0].vector != doc[1].vector).all()


def test_a_wheel_reads_back_as_the_same_vectors(vectors, tmp_path):
    loaded = spacy_w2v.load(spacy_w2v.package(vectors, tmp_path))
    assert loaded.words == vectors.words
    assert (loaded.matrix == vectors.matrix).all()
    assert loaded.most_similar("kINg") == vectors.most_similar("king")


def test_equal_rows_keep_their_order(tmp_path):
    WordVectors(["b", "a", "c"], np.array([[2], [1], [2]])).to_spacy().to_disk(tmp_path)
    assert spacy_w2v.load(tmp_path).words == ["b", "a", "c"]


@pytest.mark.parametrize(("lang", "whitespace"), [("zh", False), ("zh", True), ("de", True)])
def test_other_tokenizers_survive_saving(write, tmp_path, lang, whitespace):
    text = "我爱 (z.B.) 北京"
    options = {"lang": lang, "pretokenized": whitespace, "dim": 2}
    spacy_w2v.train(write("a.txt", text), **options).to_spacy().to_disk(tmp_path / "nlp")
    doc = spacy.load(tmp_path / "nlp")(text)
    assert (len(doc), all(token.has_vector for token in doc)) == (3 if whitespace else 10, True)


def test_new_vectors_get_a_new_version_so_that_pip_installs_them(tmp_path):
    first, second = (WordVectors(Lexicon(["a"]), np.array([[value]])) for value in (1, 2))
    kept = spacy_w2v.package(first, tmp_path, version="1.0")
    earlier, later = (spacy_w2v.package(vectors, tmp_path) for vectors in (first, second))
    assert earlier.name != later.name
    assert set(tmp_path.iterdir()) == {kept, earlier, later}


def test_bad_names_and_other_peoples_wheels(vectors, tmp_path):
    with pytest.raises(InputError, match="name must be"):
        spacy_w2v.package(vectors, tmp_path, name="../x")
    with pytest.raises(InputError, match="version must"):
        spacy_w2v.package(vectors, tmp_path, version="new")
    zipfile.ZipFile(tmp_path / "en_vectors-1.0-py3-none-any.whl", "w").close()
    with pytest.raises(InputError, match="not written by spacy_w2v"):
        spacy_w2v.package(vectors, tmp_path, version="1.0")


def test_the_version_follows_the_buckets_and_phrases_bring_their_code(tmp_path):
    def named(value):
        subwords = Subwords(Hashing(100, 3, 4), np.full((100, 1), value, np.float32))
        bare = WordVectors([], np.zeros((0, 1)), subwords=subwords)
        return spacy_w2v.package(bare, tmp_path).name

    assert named(1) == named(1) != named(2)
    phrased = WordVectors(Lexicon(["a b", "c", "d"], phrases=("a b",)), np.eye(3))
    for vectors, has_code in (phrased, True), (WordVectors(["c"], np.eye(1)), False):
        with zipfile.ZipFile(spacy_w2v.package(vectors, tmp_path)) as wheel:
            assert ("en_vectors/runtime.py" in wheel.namelist()) == has_code

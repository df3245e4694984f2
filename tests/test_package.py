"""The wheel, as its users meet it."""

import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import spacy
from spacy.tokens import DocBin

import spacy_w2v
from spacy_w2v import InputError, WordVectors
from spacy_w2v.lexicon import Lexicon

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
    assert set(tmp_path.iterdir()) == {kept, later}


def test_bad_names_and_other_peoples_wheels(vectors, tmp_path):
    with pytest.raises(InputError, match="name must be"):
        spacy_w2v.package(vectors, tmp_path, name="../x")
    with pytest.raises(InputError, match="version must"):
        spacy_w2v.package(vectors, tmp_path, version="new")
    zipfile.ZipFile(tmp_path / "en_vectors-1.0-py3-none-any.whl", "w").close()
    with pytest.raises(InputError, match="not made by spacy_w2v"):
        spacy_w2v.package(vectors, tmp_path, version="1.0")

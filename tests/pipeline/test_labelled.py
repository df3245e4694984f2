"""Labelled texts from tables, CoNLL files and DocBins, and the config that is written for them."""

from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.tokens import DocBin

from spacy_w2v import InputError, WordVectors
from spacy_w2v.corpus.readers.labelled import read_labelled
from spacy_w2v.pipeline.downstream import write_config
from spacy_w2v.pipeline.labelled import DocReader, component_for, splits_of

NLP, CONFIGS = spacy.blank("en"), Path(__file__).parents[2] / "configs"
WORDS = ["New", "York", "Ann", "Bo", "#", "left"]
ENTITIES = [("New York", "LOC"), ("Ann", "PER"), ("Bo", "PER")]
CONLLU = """# newdoc id = 1
# text = Don't.
1-2\tDon't\t_\t_\t_\t_\t_\t_\t_\t_
1\tDo\tdo\tAUX\tVB\t_\t0\troot\t_\tSpaceAfter=No
2\tn't\tnot\tPART\t_\t_\t1\tneg\t_\t_
"""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("text,label,class\na,b,c\n", "line 2 has both 'label' and 'class'"),
        ("text,kind\na,b\n", "line 2 needs a text under 'text' and one label"),
        ("text,label\na,b\nc, \n", "line 3 needs a text under 'text' and one label"),
        ("text,label\n", "has no labelled texts"),
    ],
)
def test_a_table_without_one_label_for_each_text_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        read_labelled(write("a.csv", text), "text", "", "utf-8")


@pytest.mark.parametrize("texts", [[("a", "x")] * 10, [("a", "x"), ("a", "y")] * 4])
def test_too_little_for_a_classifier_is_refused(write, texts):
    path = write("a.csv", "text,label\n" + "\n".join(map(",".join, texts)))
    with pytest.raises(InputError, match="needs 10 texts and two labels"):
        splits_of("textcat", DocReader(NLP).read(path), None, None)


@pytest.mark.parametrize(
    "tags",
    [
        "I-LOC I-LOC I-PER B-PER O O",
        "B-LOC I-LOC B-PER B-PER O O",
        "B-LOC L-LOC U-PER U-PER O O",
        "B-LOC E-LOC S-PER S-PER O O",
    ],
)
@pytest.mark.parametrize("line", ["{} {}\n", "{}\t{}\r\n", "{} NN I-NP {}\n"])
def test_entities_in_any_scheme(write, tags, line):
    text = "\ufeff-DOCSTART- O\n\n" + "".join(map(line.format, WORDS, tags.split()))
    [doc] = DocReader(NLP, "ner").read(write("a.conll", text))
    assert [token.text for token in doc] == WORDS
    assert [(entity.text, entity.label_) for entity in doc.ents] == ENTITIES


def test_sentences_share_a_doc_but_no_entity_and_documents_do_not(write):
    path = write("a.conll", ("-DOCSTART- O\n\n" + "Ann I-PER\n\n" * 15) * 100)
    docs = DocReader(NLP).read(path)
    assert [len(doc.ents) for doc in docs] == [10, 5] * 100
    assert component_for(path, docs) == "ner"
    splits = splits_of("ner", docs, None, None)
    assert [*map(len, splits.values())] == [144, 16, 40]
    assert len({id(doc) for some in splits.values() for doc in some}) == 200


def test_tags_from_conllu_and_through_a_docbin(write):
    docs = DocReader(NLP).read(write("a.conllu", CONLLU))
    [doc] = DocReader(NLP).read(path := write("a.spacy", DocBin(docs=docs).to_bytes()))
    assert (doc.text, [token.tag_ for token in doc]) == ("Don't ", ["VB", "PART"])
    assert component_for(path, [doc]) == "tagger"


@pytest.mark.parametrize(
    ("name", "text", "component", "message"),
    [
        ("a.conll", "a O\nb\n", None, "line 2: expected a token and its tag"),
        ("a.conll", "a O\nb PER\n", None, "line 2: the last column should be"),
        ("a.conll", "Ann NNP B-PER\n", None, "for ner and tagger. Choose one"),
        ("a.conll", "\n", None, "has no tokens"),
        ("a.conllu", CONLLU, "ner", "line 4: the last column should be"),
        ("a.csv", "text,label\na,b\n", "tagger", "nothing for the component tagger"),
        ("a.spacy", "text", None, "not a whole DocBin"),
    ],
)
def test_bad_annotation_is_refused(write, name, text, component, message):
    path = write(name, text)
    with pytest.raises(InputError, match=message):
        component_for(path, DocReader(NLP, component).read(path))


@pytest.mark.parametrize("component", ["textcat", "ner", "tagger"])
def test_the_config_reads_the_vectors_or_is_refused(write, tmp_path, component):
    nlp, template = (
        WordVectors(
            ["a"],
            np.eye(1),
        ).to_spacy(),
        CONFIGS / f"{component}.cfg",
    )
    write_config(template, nlp, tmp_path, tmp_path)
    config = spacy.util.load_config(tmp_path / "config.cfg", interpolate=True)
    assert config["initialize"]["vectors"] == str(tmp_path / "vectors")
    assert config["components"][component]["model"]["tok2vec"]["embed"]["include_static_vectors"]
    blind = write("b.cfg", template.read_text().replace("${vars.static_vectors}", "false"))
    with pytest.raises(InputError, match="reads the vectors"):
        write_config(blind, nlp, tmp_path, tmp_path)

import numpy as np
import pytest

from spacy_w2v import InputError, WordVectors
from spacy_w2v.io.manifests import LABELLED
from spacy_w2v.io.outputs import OutputFolder
from spacy_w2v.pipeline.labelled import read_labelled, write_splits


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
def test_too_little_for_a_classifier_is_refused(tmp_path, texts):
    with pytest.raises(InputError, match="needs 10 texts and two labels"):
        write_splits(OutputFolder(tmp_path, LABELLED), WordVectors(["a"], np.eye(1)), texts)

"""Calls that are refused, each with its own cause."""

import zipfile
from pathlib import Path

import numpy as np
import pytest
import spacy
from planted import planted_texts

from spacy_w2v import (
    InputError,
    WordVectors,
    compare,
    count_matrix,
    evaluate,
    init,
    load,
    plot,
    prepare,
    train,
    write_report,
)

V = WordVectors(["a", "b", "c", "pad"], [[1, 0], [0, 1], [1, 1], [0, 0]])
TEXTS = [*planted_texts(300)]
FILES = {
    "a.txt": "a b c",
    "empty.txt": "\n",
    "v.txt": "a 0.5 0.5\nb 0.5 1.5\n",
    "nan.txt": "a nan 0.5\nb 0.5 nan\n",
    "v.floret": "1 2 3 6 2 7 < >\n0 0.5 0.5\n",
    "pairs.csv": "left,right,other,score\na,b,c,1.5\nb,c,a,2.5\nc,a,b,3.5\n",
    "long.csv": "a,b," + "1" * 100_000,
    "pairs.xlsx": "PK",
    "broken/config.cfg": "",
}


def small(**settings):
    return train(TEXTS, dim=2, progress=False, **settings)


def zipped(name, *members):
    with zipfile.ZipFile(name, "w") as archive:
        for member in members:
            archive.write(member)
    return name


def pipeline_with(value):
    nlp = V.to_spacy()
    nlp.vocab.vectors.data[1] = value
    return nlp


def with_bad_bucket():
    vectors = small(subwords=True, epochs=1)
    vectors.subwords.table[7] = np.inf
    return vectors


CALLS = {
    # Text
    "Name the folder to write": lambda: prepare("a.txt"),
    "Paths cannot be mixed with 'list'": lambda: train(["a.txt", ["a"]]),
    "is an output of spacy_w2v, not text": lambda: prepare(prepare(TEXTS, "c"), "d"),
    "phrase_list must be a path or a list": lambda: train("a.txt", phrase_list=5),
    "phrase_list takes strings": lambda: train("a.txt", phrase_list=[("a", "b")]),
    "line 2: this has over 20 tokens": lambda: train("a.txt", phrase_list=["a b", "a " * 21]),
    "no stop words for 'xx'": lambda: train("a.txt", lang="xx", drop_stop_words=True),
    "Nothing gives these tokens a lemma": lambda: train("a.txt", lemmas=True),
    "model must be a spaCy pipeline": lambda: train("a.txt", model=5),
    "Phrases are matched as written": lambda: train("a.txt", phrases=True, lemmas=True),
    "threshold and count apply to --phrases": lambda: train("a.txt", phrase_min_count=2),
    # Training
    "Name them with --init": lambda: small(freeze=True),
    "To resume, give the output folder": lambda: small(resume=True),
    "cbow has no matrix. Choose one of glove, ppmi, lsa, pair-pattern": lambda: count_matrix(
        TEXTS, "cbow"
    ),
    "left no two words together": lambda: train(
        [["a", "b"], *[["c"]] * 4000], sample=1e-7, epochs=1, seed=1
    ),
    "treat letter case differently": lambda: train(
        [["A", "b"]], init=small(subwords=True, epochs=1), keep_case=True
    ),
    # Queries
    "Expected a list of queries": lambda: V.most_similar_batch("a"),
    "topn must be a whole number from 1 up; got 0": lambda: V.most_similar("a", topn=0),
    "restrict_vocab must be a whole number": lambda: V.most_similar("a", restrict_vocab=0),
    'method must be "add"': lambda: V.most_similar("a", method="sum"),
    'Weighted terms need method="add"': lambda: V.most_similar([("a", 0.5)], method="mul"),
    "needs a list of three words or more": lambda: V.odd_one_out(["a", "b"]),
    "A word is a string or an integer id, not 1.5": lambda: V[1.5],
    "Name the texts to search": lambda: V.search("a"),
    "The query is a pair of words": lambda: small(method="pair-pattern").search("t0r0"),
    "The context is empty": lambda: small(epochs=1).likely_missing([]),
    "gensim's tree is not stored": lambda: small(
        loss="hierarchical", backend="gensim", epochs=1
    ).likely_contexts("t0r0"),
    "Only skip-gram and CBOW models predict": lambda: V.likely_contexts("a"),
    "Predicting needs the words' counts": lambda: small(init=V, epochs=1).likely_contexts("t0r0"),
    'weighting must be "mean" or "sif"': lambda: V.embed("a", "max"),
    "counts must give some of these words": lambda: V.embed("a", "sif", counts={"z": 1}),
    "or all the others, are zeros": lambda: V.pruned(3, counts={"a": 3, "b": 2, "c": 1}),
    # Tables
    "needs a matrix with a row for each word": lambda: WordVectors(["a"]),
    "have one table only": lambda: V.using("output"),
    "use must be one of input, output, sum": lambda: V.using("both"),
    "'a' has no finite length": lambda: WordVectors(["a"], [[np.nan]]).most_similar("a"),
    "Subword bucket 7 has a value that is not finite": lambda: with_bad_bucket().save("v"),
    # Formats
    "cannot be white space": lambda: V.save("x.txt", replace_spaces=" "),
    "Cannot write to x.zip": lambda: V.save("x.zip", "glove"),
    "broken exists and is not a file": lambda: V.save("broken", "glove"),
    "Cannot write inside .*a.txt": lambda: V.save("a.txt/x.bin"),
    "v.txt is not in the native format": lambda: load("v.txt", format="native"),
    "broken is not in the glove format": lambda: load("broken", format="glove"),
    "v.txt is glove, not word2vec": lambda: load("v.txt", format="word2vec"),
    "list their own words": lambda: load("v.txt", vocabulary="a.txt"),
    "no words in empty.txt": lambda: load("v.floret", vocabulary="empty.txt"),
    "nan.txt holds no vectors. line 1": lambda: load("nan.txt", skip_damaged=True),
    "z.zip/a.txt is not a vector file": lambda: load(zipped("z.zip", "a.txt")),
    "word2vec form, only: a.txt, empty.txt": lambda: load(zipped("z.zip", "a.txt", "empty.txt")),
    "z.whl holds no spaCy pipeline": lambda: load(zipped("z.whl", "a.txt")),
    "broken is no whole spaCy pipeline": lambda: load("broken"),
    "the vector of 'b' is not finite": lambda: load(pipeline_with(np.nan)),
    "Expected a spaCy pipeline": lambda: V.to_spacy("en_core_web_sm"),
    # Scores, pictures and projects
    "no benchmark to score": lambda: evaluate(V, builtin=False),
    "no two columns 'a,z'": lambda: evaluate(V, pairs="pairs.csv", word_columns="a,z"),
    "no encoding 'utf-9'": lambda: evaluate(V, pairs="pairs.csv", encoding="utf-9"),
    "pairs.xlsx is a spreadsheet": lambda: evaluate(V, pairs="pairs.xlsx"),
    "line 1 is too long for a benchmark": lambda: evaluate(V, pairs="long.csv"),
    "Name each set of vectors": lambda: compare([V]),
    "Pass words as words=": lambda: plot(V, ["a", "b"]),
    "either words or the loss": lambda: plot(V, around="a", loss=True),
    "maps at most 10,000": lambda: write_report(V, "r.html", map_words=10_001),
    "no file or folder 'missing.txt'": lambda: init("p", "missing.txt"),
    "needs model as a path or name": lambda: init("p", model=spacy.blank("en")),
    "cannot pass on a": lambda: init("p", field="$text"),
}


@pytest.mark.parametrize("message", CALLS)
def test_a_bad_call_gives_its_cause_and_changes_no_file(write, tmp_path, monkeypatch, message):
    for name, text in FILES.items():
        write(name, text)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        CALLS[message]()
    assert {name: Path(name).read_text() for name in FILES} == FILES


def test_wordnet_refuses_what_it_cannot_use(wordnet):
    with pytest.raises(InputError, match="No two of these words are synonyms"):
        wordnet.retrofit(WordVectors(["zzx", "zzy"], np.eye(2)))
    with pytest.raises(InputError, match="measure must be one of path, wup, lch"):
        wordnet.similarity("cat", "dog", "cosine")

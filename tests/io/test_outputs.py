"""The one rule for what an output replaces."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from command_line import GLOVE, run

import spacy_w2v
from spacy_w2v import InputError, WordVectors
from spacy_w2v.io import atomic

FIRST, SECOND = (WordVectors(["a", "b", "c"], np.eye(3) + shift) for shift in (0, 1))
FOLDERS = pytest.mark.parametrize("format", ["native", "spacy", "projector"])


def contents(path):
    return {file.name: file.read_bytes() for file in [path, *path.rglob("*")] if file.is_file()}


@pytest.mark.parametrize("name", ["a.txt", "a.bin", "a.kv", "a.glove.gz", "a.vec.xz"])
def test_a_file_without_room_for_a_mark_is_replaced_only_by_itself_or_by_force(tmp_path, name):
    path, format = tmp_path / name, "gensim" if name == "a.kv" else None
    FIRST.save(path)
    before = path.read_bytes()
    FIRST.save(path)
    with pytest.raises(InputError, match=r"differs from the result.*--force"):
        SECOND.save(path)
    assert (path.read_bytes(), os.listdir(tmp_path)) == (before, [name])
    SECOND.save(path, force=True)
    assert spacy_w2v.load(path, format=format)["a"].tolist() == [2, 1, 1]


@pytest.mark.parametrize("name", ["a.png", "a.svg"])
def test_a_copy_of_our_picture_is_replaced_and_an_edited_one_is_not(tmp_path, name):
    path = Path(shutil.copy(spacy_w2v.plot(FIRST, tmp_path / name), tmp_path / f"copy_{name}"))
    spacy_w2v.plot(FIRST, path, title="Another")
    assert path.read_bytes() != (tmp_path / name).read_bytes()
    path.write_bytes(b" " + path.read_bytes())
    with pytest.raises(InputError, match="has changed since"):
        spacy_w2v.plot(FIRST, path)


@FOLDERS
def test_our_folder_is_replaced_and_what_was_added_to_it_stays(tmp_path, write, format):
    FIRST.save(tmp_path / "first", format)
    SECOND.save(tmp_path / "second", format)
    ours = shutil.copytree(tmp_path / "first", tmp_path / "copy", copy_function=shutil.copy)
    write("copy/vocab/notes.txt", "mine")
    SECOND.save(ours, format)
    assert contents(ours) == contents(tmp_path / "second") | {"notes.txt": b"mine"}


@FOLDERS
def test_another_folder_needs_force_and_keeps_its_files(tmp_path, write, format):
    theirs = write("theirs/notes.txt", "mine")
    with pytest.raises(InputError, match=r"holds notes\.txt.*--force"):
        FIRST.save(theirs.parent, format)
    with pytest.raises(InputError, match=r"is a file.*--force"):
        FIRST.save(theirs, format)
    FIRST.save(theirs.parent, format, force=True)
    SECOND.save(theirs.parent, format)
    assert theirs.read_text() == "mine"


def test_a_pipeline_that_spacy_has_saved_over_is_no_longer_ours(tmp_path):
    FIRST.save(tmp_path, "spacy")
    SECOND.to_spacy().to_disk(tmp_path)
    with pytest.raises(InputError, match="has changed since"):
        FIRST.save(tmp_path, "spacy")


def test_our_files_that_the_new_result_lacks_go(tmp_path, write):
    spacy_w2v.train([["a", "b"]], tmp_path / "v", epochs=1)
    write("v/notes.txt", "mine")
    write("v/matrix.npy", "mine")
    with pytest.raises(InputError, match=r"matrix\.npy was not written by spacy_w2v"):
        FIRST.save(tmp_path / "v")
    FIRST.save(tmp_path / "v", force=True)
    assert {"notes.txt", "input.npy"} & {*os.listdir(tmp_path / "v")} == {"notes.txt"}


@pytest.mark.parametrize("how", ["mount point", "working folder"])
def test_a_folder_that_cannot_be_renamed_is_filled(tmp_path, monkeypatch, how):
    (folder := tmp_path / "volume").mkdir()
    if how == "mount point":
        mount = type("Partition", (), {"mountpoint": str(folder)})
        monkeypatch.setattr("psutil.disk_partitions", lambda all: [mount])
    else:
        monkeypatch.chdir(folder)
    inode = folder.stat().st_ino
    for dim in (2, 3):
        spacy_w2v.train([["a", "b"]], folder, dim=dim, epochs=2, checkpoint_every=0)
        assert (spacy_w2v.load(folder).dim, folder.stat().st_ino) == (dim, inode)
    assert [*tmp_path.rglob(".*"), *tmp_path.iterdir()] == [folder]


def test_filling_that_is_cut_short_shows_no_mixture_and_is_finished_later(write, monkeypatch):
    folder = write("v/notes.txt", "mine").parent
    FIRST.save(folder, force=True)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", lambda *_: 1 / 0)
        patch.setattr(atomic, "_leave", lambda *_: None)  # as after SIGKILL
        with pytest.raises(ZeroDivisionError):
            SECOND.save(folder)
    with pytest.raises(InputError, match="neither a folder that train wrote"):
        spacy_w2v.load(folder)
    atomic.recover(folder)
    assert spacy_w2v.load(folder)["a"].tolist() == [2, 1, 1]


@pytest.mark.parametrize(
    "command",
    [
        "convert v.txt v.txt",
        "convert v.txt link.txt",
        "center v.txt -o ./v.txt",
        "embed v.txt a.txt -o a.txt",
        "prune v.txt --rows 2 --counts a.txt -o a.txt",
        "report v.txt --pairs p.txt -o p.txt",
        "prepare a.txt -o a.txt",
        "prepare a.txt -o .",
        "train a.txt --config c -o c",
    ],
)
def test_not_even_force_replaces_an_input(write, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    write("a.txt", "king man")
    write("p.txt", "king man 1.5")
    write("c", "[train]")
    Path("link.txt").symlink_to(write("v.txt", GLOVE))
    before = contents(tmp_path)
    assert "holds the input" in run(*command.split(), "--force").stderr
    assert contents(tmp_path) == before


def test_save_goes_by_the_suffix_and_train_refuses_one(tmp_path):
    FIRST.save(tmp_path / "x.bin")
    FIRST.save(tmp_path / "x.final")
    assert (tmp_path / "x.bin").read_bytes().startswith(b"3 3\na \0\0\x80?")
    assert (tmp_path / "x.final").is_dir()
    with pytest.raises(InputError, match="train writes a folder"):
        spacy_w2v.train("no such file", tmp_path / "y.bin")


@pytest.mark.parametrize(("first", "second"), [("native", "spacy"), ("spacy", "native")])
def test_force_leaves_nothing_of_our_result_of_another_kind(tmp_path, write, first, second):
    spacy_w2v.load(write("a.txt", GLOVE)).save(folder := tmp_path / "v", first)
    write("v/notes.txt", "mine")
    WordVectors(["boat"], np.ones((1, 2))).save(folder, second, force=True)
    assert spacy_w2v.load(folder).words == ["boat"]
    assert (folder / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(("format", "name"), [("native", "words.json"), ("spacy", "vocab/vectors")])
def test_a_file_of_the_input_is_not_replaced(tmp_path, write, format, name):
    spacy_w2v.load(write("a.txt", GLOVE)).save(folder := tmp_path / "v", format)
    assert "part of the input" in run("convert", folder, folder / name, "--force").stderr
    assert [run("convert", folder, folder / "new.txt").exit_code for _ in range(2)] == [0, 0]


def test_damage_to_our_pipeline_or_corpus_is_not_passed_on(tmp_path, write):
    spacy_w2v.load(write("a.txt", GLOVE)).save(folder := tmp_path / "v", "spacy")
    np.load(folder / "vocab/vectors", mmap_mode="r+")[0] = 7
    for command in (["convert", folder, tmp_path / "b.txt"], ["package", folder, "-o", tmp_path]):
        assert "vocab/vectors have changed" in run(*command).stderr
    (folder / "vocab/key2row").unlink()
    assert "is damaged" in run("convert", folder, tmp_path / "b.txt").stderr
    corpus = spacy_w2v.prepare([["a", "b", "c"]] * 50, tmp_path / "corpus")
    np.memmap(corpus.path / "tokens.bin", mode="r+")[:40] = 0
    with pytest.raises(InputError, match=r"tokens\.bin have changed"):
        spacy_w2v.train(corpus)

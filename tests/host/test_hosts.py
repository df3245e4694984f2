"""Unusual hosts: other ways to start processes, no writable cache, and no gensim."""

import multiprocessing
import os
import subprocess
import sys

import pytest
from command_line import GLOVE

import spacy_w2v
from spacy_w2v import InputError
from spacy_w2v.corpus import reading
from spacy_w2v.corpus.tokenizer import workers
from spacy_w2v.host import jit

TEXT = "one two three four\n" * 200


def python(script, folder):
    (folder / "script.py").write_text(script)
    options = {"cwd": folder, "capture_output": True, "text": True, "timeout": 120}
    return subprocess.run([sys.executable, "script.py"], **options)


def count_tokens(path):
    return spacy_w2v.prepare(path, path.with_name("corpus"), pretokenized=True, workers=2).size


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_pools_worker_prepares_text(write, monkeypatch):
    monkeypatch.setattr(reading, "FAST_BATCH", 100)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(count_tokens, [write("a.txt", TEXT)]).get(120) == 800


def test_a_script_needs_no_guard_where_workers_are_spawned(write, tmp_path):
    write("a.txt", TEXT)
    script = """
from spacy_w2v import prepare
from spacy_w2v.corpus import reading
from spacy_w2v.corpus.tokenizer import workers
workers.START_METHOD, reading.FAST_BATCH = "spawn", 100
print(prepare("a.txt", "corpus", pretokenized=True, workers=2).size)
"""
    assert python(script, tmp_path).stdout == "800\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.parametrize("sent", [0, 20])
def test_a_worker_that_dies_within_a_message(write, monkeypatch, sent):
    parent, send = os.getpid(), workers._send

    def dying(message, pipe):
        if os.getpid() == parent:
            return send(message, pipe)
        os.write(pipe.fileno(), workers.pickle.dumps(message)[:sent])
        return os._exit(1)

    monkeypatch.setattr(workers, "_send", dying)
    monkeypatch.setattr(reading, "FAST_BATCH", 100)
    with pytest.raises(InputError, match="A worker process died"):
        count_tokens(write("a.txt", TEXT))
    assert not multiprocessing.active_children()


def test_editing_a_kernels_helper_compiles_the_kernel_again(write, tmp_path):
    kernel = "from helper import helper\nfrom spacy_w2v.host.jit import compiled\n"
    write("kernel.py", kernel + "@compiled()\ndef kernel(): return helper()\n")
    script = "from kernel import kernel\nprint(kernel(), len(kernel.stats.cache_hits))"
    printed = []
    for value in (1, 1, 22):
        write("helper.py", f"import numba\n@numba.njit\ndef helper(): return {value}")
        printed.append(python(script, tmp_path).stdout.strip())
    assert printed == ["1 0", "1 1", "22 0"]


def test_kernels_compile_where_no_cache_can_be_written(monkeypatch):
    monkeypatch.setattr("numba.core.caching.CacheImpl._locator_classes", [])
    assert jit.compiled()(lambda number: number + 1)(1) == 2


def test_without_gensim_what_needs_it_says_so_and_the_rest_works(write, tmp_path):
    write("v.txt", GLOVE)
    write("a.txt", "king man woman")
    script = """
import sys
sys.modules["gensim"] = None
from spacy_w2v.cli.app import COMMANDS, new_app
app = new_app(COMMANDS)
for command in ["evaluate v.txt", "convert v.txt v.kv", "train a.txt -o v --backend gensim",
                "prune v.txt -o small --rows 3 --counts a.txt",
                "report v.txt -o r.html --no-wordnet -q"]:
    print(app(command.split(), standalone_mode=False), file=sys.stderr)
"""
    lines = python(script, tmp_path).stderr.splitlines()
    assert lines[1::2] == ["1", "1", "1", "None", "None"]
    assert all("needs gensim, which is not installed" in line for line in lines[::2])

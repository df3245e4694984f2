"""A real Jupyter kernel."""

import sys

import pytest
from jupyter_client.manager import KernelManager


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    manager = KernelManager()
    manager.kernel_spec.argv[0] = sys.executable
    manager.start_kernel(cwd=tmp_path_factory.mktemp("notebook"))
    client = manager.blocking_client()
    client.start_channels()
    client.wait_for_ready(60)
    shown(client, "import spacy_w2v\ntexts = [[f'w{i % 7}', f'w{i % 5}'] for i in range(200)]")
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def shown(kernel, code):
    """The contents of a cell's outputs."""
    messages = []
    reply = kernel.execute_interactive(code, output_hook=messages.append, timeout=120)
    assert reply["content"]["status"] == "ok", reply["content"]
    return [m["content"] for m in messages if m["msg_type"] in ("execute_result", "stream")]


def test_tab_completes_settings(kernel):
    shown(kernel, "from spacy_w2v import train")
    assert "ns_exponent=" in kernel.complete("train(texts, ns_", reply=True)["content"]["matches"]


def test_pictures_and_scores_show_inline(kernel):
    shown(kernel, "vectors = spacy_w2v.train(texts, dim=3, method='ppmi', progress=False)")
    assert ">w3</text>" in shown(kernel, "spacy_w2v.plot(vectors)")[-1]["data"]["image/svg+xml"]
    assert shown(kernel, "spacy_w2v.plot(vectors, 'a.png')")[-1]["data"]["image/png"].startswith(
        "iVBOR"
    )
    scores = shown(kernel, "spacy_w2v.evaluate(vectors)")[-1]["data"]
    assert "<td>no score (0 of 353 covered)</td>" in scores["text/html"]
    assert "wordsim353  no score" in scores["text/plain"]


def test_progress_is_drawn_while_a_step_is_busy(kernel):
    """The reader goes on only once the meter has been drawn three times without its help."""
    code = """
import threading
from spacy_w2v.io.progress import Meter
draw, drawn = Meter.draw, threading.Semaphore(0)
Meter.draw = lambda meter: (draw(meter), drawn.release())
def slowly():
    assert all(drawn.acquire(timeout=9) for _ in range(3))
    yield from texts
spacy_w2v.prepare(slowly(), "corpus");
"""
    printed = "".join(output["text"] for output in shown(kernel, code))
    assert len({line for line in printed.split("\r") if line.strip().endswith(" s")}) >= 3
    assert "prepare: 400 words" in printed


def test_bad_input_shows_the_users_line_and_none_of_ours(kernel):
    reply = kernel.execute_interactive("spacy_w2v.train(texts, size=3)", output_hook=id, timeout=60)
    line, message = reply["content"]["traceback"]
    assert "spacy_w2v.train(texts, size=3)" in line
    assert (
        message == "InputError: There is no setting 'size'. That is gensim's name; here, use dim."
    )

"""Choosing a device, and what must hold on a GPU."""

import shutil
from importlib.util import find_spec
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from devices import needs_gpu
from planted import planted_texts

import spacy_w2v
from spacy_w2v import InputError
from spacy_w2v.backends.backend import BACKENDS
from spacy_w2v.backends.torch import feeding
from spacy_w2v.host import machine
from spacy_w2v.training import devices
from spacy_w2v.training.checkpoints import Checkpointer
from spacy_w2v.training.distributed import ranks
from spacy_w2v.training.plan import asked_settings

needs_triton = pytest.mark.skipif(not find_spec("triton"), reason="Triton is not installed")
TEXTS = [*planted_texts(50)]


@pytest.fixture
def cards(monkeypatch):
    """A function that installs made-up cards: (total memory, free memory or None if torch cannot
    run there, compute capability)."""

    def install(*cards, current=0):
        def card(device):
            return cards[int(str(device).removeprefix("cuda:"))]

        def check_device(device):
            if card(device)[1] is None:
                raise InputError("no kernel image is available")

        monkeypatch.setattr(machine, "has_gpu", lambda: True)
        monkeypatch.setattr(machine, "free_memory", lambda device: card(device)[1])
        for module in (machine, devices):
            monkeypatch.setattr(module, "check_device", check_device)
        for name, function in {
            "current_device": lambda: current,
            "device_count": lambda: len(cards),
            "get_device_properties": lambda n: SimpleNamespace(total_memory=card(n)[0]),
            "get_device_capability": lambda device: card(device)[2],
        }.items():
            monkeypatch.setattr(torch.cuda, name, function)

    return install


def chosen(is_large=True, **given):
    settings = devices.with_backend(asked_settings(None, given)[0], is_large=is_large)
    return settings["backend"], settings["device"]


NEW, OLD = (9, 0), (6, 1)


@needs_triton
@pytest.mark.parametrize(
    ("installed", "expected"),
    [
        ([(80, 80, NEW), (80, 80, NEW)], ("triton", "cuda:0")),
        ([(4, 4, NEW), (80, 80, NEW)], ("triton", "cuda:1")),
        ([(80, 5, NEW), (24, 20, NEW)], ("triton", "cuda:1")),
        ([(80, 5, NEW), (80, 30, NEW), (80, 9, NEW)], ("triton", "cuda:1")),
        ([(80, None, OLD), (8, 8, NEW)], ("triton", "cuda:1")),
        ([(8, None, OLD)], ("numba", "cpu")),
        ([(8, 8, OLD)], ("numba", "cpu")),
    ],
)
def test_auto_takes_the_card_that_serves_best_or_else_the_cpu(cards, installed, expected):
    cards(*installed)
    assert chosen() == expected


@needs_triton
def test_auto_heeds_the_current_card_the_jobs_size_and_what_is_installed(cards, monkeypatch):
    cards((80, 80, NEW), (8, 8, NEW), current=1)
    assert chosen() == ("triton", "cuda:1")
    assert chosen(is_large=False) == ("numba", "cpu")
    assert chosen(is_large=False, backend="triton") == ("triton", "cuda:1")
    assert chosen(is_large=False, loss="softmax") == ("torch", "cuda:1")
    monkeypatch.setattr(devices, "find_spec", lambda name: name != "triton")
    assert chosen() == ("numba", "cpu")
    assert chosen(device="cuda:0") == ("torch", "cuda:0")


def test_a_job_is_large_by_its_words_epochs_width_and_cores():
    settings = {"epochs": 8, "dim": 100, "workers": 2}
    assert devices.is_worth_a_gpu(settings, 20_000_000)
    assert not devices.is_worth_a_gpu(settings, 100_000)
    assert devices.is_worth_a_gpu(settings | {"workers": 256}, 10**9)


def spoil(monkeypatch, fault, spared=None):
    from spacy_w2v.backends.triton.word2vec import TritonKernel

    launch, trained = TritonKernel.launch, []

    def spoilt(kernel, batch, rate, totals, measures):
        is_spoilt = kernel.variant != spared and (fault != "unmeasured" or not measures)
        trained.append(kernel.variant)
        if is_spoilt and fault == "build":
            raise RuntimeError("ptxas failed")
        off = is_spoilt and fault in ("rate", "unmeasured")
        launch(kernel, batch, rate * (0.8 if off else 1), totals, measures)
        if is_spoilt and fault == "loss":
            totals[:, 0] *= 1.1
        if is_spoilt and fault == "uncleared":
            kernel.sums += 0.5

    monkeypatch.setattr(TritonKernel, "launch", spoilt)
    return trained


@needs_triton
@pytest.mark.parametrize("fault", ["rate", "loss", "uncleared", "unmeasured", "build"])
def test_a_wrong_variant_gives_way_to_the_next(monkeypatch, fault):
    from spacy_w2v.backends.triton import variants, word2vec

    monkeypatch.setattr(word2vec, "SMALL_STEP", 0)
    trained = spoil(monkeypatch, fault, spared=variants.PLAIN)
    spacy_w2v.train(TEXTS, backend="triton", dim=8, epochs=1, sample=0)
    assert trained[0] != trained[-1] == variants.PLAIN


@needs_triton
def test_a_run_that_fell_back_to_torch_resumes(monkeypatch, tmp_path, capsys):
    spoil(monkeypatch, "build")
    with pytest.raises(InputError, match=r"ptxas failed.*--backend torch"):
        spacy_w2v.train(TEXTS, backend="triton", dim=8)
    monkeypatch.setattr(BACKENDS["triton"], "suits", lambda device: True)
    monkeypatch.setattr(Checkpointer, "discard", lambda _: None)
    options = {"dim": 8, "epochs": 3, "sample": 0, "checkpoint_every": 0}
    whole = spacy_w2v.train(TEXTS, tmp_path / "v", **options)
    assert whole.settings["backend"] == "torch"
    assert "Training with torch instead" in capsys.readouterr().err
    shutil.rmtree(tmp_path / "v")
    resumed = spacy_w2v.train(TEXTS, tmp_path / "v", resume=True, **options)
    assert "beginning" not in capsys.readouterr().err
    assert resumed.settings["backend"] == "torch"
    np.testing.assert_allclose(resumed.matrix, whole.matrix, atol=1e-5)


@pytest.mark.parametrize("share", [0, 1], ids=["streamed", "resident"])
def test_runs_reach_the_device_whole(monkeypatch, share):
    monkeypatch.setattr(feeding, "RESIDENT_SHARE", share)
    monkeypatch.setattr(feeding, "BYTES_AT_ONCE", 36)
    runs = np.arange(30, dtype=np.int32).reshape(10, 3)
    moved = feeding.DeviceRuns(runs, machine.best_gpu() or "cpu")
    assert (moved.resident is not None) == bool(share)
    assert moved[np.array([9, 0, 4])].tolist() == runs[[9, 0, 4]].tolist()


@pytest.mark.parametrize(("stride", "first"), [(1, 0), (2, 1)])
def test_batches_are_drawn_ahead_once_each(monkeypatch, stride, first):
    for name in ("Stream", "synchronize"):
        monkeypatch.setattr(torch.cuda, name, Mock())
    monkeypatch.setattr(torch.cuda, "stream", lambda _: memoryview(b""))
    sampler = Mock(chunks=9, batch=Mock(side_effect=lambda *place: place))
    ahead = feeding.ReadAhead(sampler, "cuda", 3, stride)
    ahead.chunks = 4  # as a checkpoint may have it
    places = [(epoch, chunk) for epoch in range(3) for chunk in range(first, 4, stride)]
    assert ahead.batch(*places[0]) == places[0]
    assert [*ahead.coming] == places[1 : 1 + feeding.AHEAD]
    assert [ahead.batch(*place) for place in places[1:]] == places[1:]
    assert (sampler.chunks, sampler.batch.call_count) == (4, len(places))


def test_a_failing_rank_does_not_wait_for_the_others_gpus(monkeypatch):
    dist = Mock(is_initialized=lambda: False, rendezvous=lambda *_, **__: iter([(None, 0, 2)]))
    monkeypatch.setattr(ranks, "dist", dist)
    monkeypatch.setattr(torch.cuda, "set_device", Mock())
    with ranks.joined("cuda:0", 1):
        pass
    dist.group.WORLD.abort.assert_not_called()
    with pytest.raises(ZeroDivisionError), ranks.joined("cuda:0", 1):
        raise ZeroDivisionError
    assert [call[0] for call in dist.mock_calls[-2:]] == [
        "group.WORLD.abort",
        "destroy_process_group",
    ]


@needs_gpu
@pytest.mark.parametrize("options", [{}, {"subwords": True}, {"method": "glove"}], ids=str)
def test_nothing_is_compiled_after_the_self_test(monkeypatch, planted, options):
    from triton import knobs

    from spacy_w2v.backends.triton import word2vec
    from spacy_w2v.training.loop import Loop

    run, compiled = Loop.run, []

    def watched(loop):
        monkeypatch.setattr(knobs.runtime, "jit_cache_hook", lambda **about: compiled.append(about))
        return run(loop)

    monkeypatch.setattr(word2vec, "SMALL_STEP", 0)
    monkeypatch.setattr(Loop, "run", watched)
    spacy_w2v.train(planted, backend="triton", dim=37, epochs=2, **options)
    assert not compiled


@needs_gpu
@pytest.mark.parametrize("method", ["skipgram", "glove"])
def test_a_streamed_corpus_trains_as_a_resident_one_does(monkeypatch, planted, method):
    options = {"method": method, "backend": "triton", "dim": 16, "epochs": 2}
    resident = spacy_w2v.train(planted, **options)
    monkeypatch.setattr(feeding, "RESIDENT_SHARE", 0)
    np.testing.assert_allclose(
        spacy_w2v.train(planted, **options).matrix, resident.matrix, atol=0.02
    )


@needs_gpu
def test_a_card_that_runs_out_of_memory_gives_a_remedy(planted):
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(1e8 / torch.cuda.mem_get_info()[1])
    try:
        with pytest.raises(InputError, match=r"too little memory.*--device cpu"):
            spacy_w2v.train(planted, backend="triton", subwords=True, buckets=500_000)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)


@needs_gpu
@pytest.mark.parametrize("options", [{}, {"subwords": True}, {"method": "glove"}], ids=str)
def test_queuing_a_chunk_never_waits_for_the_card(monkeypatch, planted, options):
    from spacy_w2v.training.loop import Loop

    run = Loop.run

    def strict(loop):
        batch = loop.engine.sampler.batch(0, 0)  # the only one, so that none is being drawn
        torch.cuda.set_sync_debug_mode("error")
        try:
            queued = loop.engine.kernel.queue(batch, 0.01, 0.01)
        finally:
            torch.cuda.set_sync_debug_mode("default")
        assert queued.result()[1] > 0
        return run(loop)

    monkeypatch.setattr(Loop, "run", strict)
    spacy_w2v.train(planted, backend="triton", dim=37, epochs=1, **options)

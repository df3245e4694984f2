import pytest

from spacy_w2v.io.progress import meter


def test_a_count_is_redrawn_and_kept_and_a_clock_is_not_kept(capsys):
    with meter("starting", True) as progress:
        progress.draw()
        progress.count("training", 400)
        progress.reach(100, "loss 2")
        progress.draw()
        progress.reach(400)
        progress.stage("saving")
        progress.draw()
    kept, last = capsys.readouterr().err.split("\n")
    assert "\rstarting: 0." in kept
    assert "training:  25%" in kept
    assert kept.split("\r")[-1].startswith("training: 100%")
    assert "saving: 0." in last
    assert not last.split("\r")[-2].strip()


def test_a_quick_refusal_follows_no_meter(capsys):
    with pytest.raises(KeyError), meter("starting", True):
        raise KeyError
    with meter("starting", False) as progress:
        progress.count("training")
    assert capsys.readouterr().err == ""

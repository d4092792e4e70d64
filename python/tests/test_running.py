"""Long calls leave Python free, show progress and can be stopped."""

import _thread
import runpy
import threading

import pytest
from support import QUICK, ROOT, data

from casebound import CaseRegressor, Scorer


def endless(**parameters):
    return CaseRegressor("ccbi", generations=10**9, population=8, **parameters)


def test_ctrl_c_from_another_thread_stops_training():
    # The timer's thread can only run if training has let go of the GIL.
    X, y = data("servo")
    model = endless()
    threading.Timer(1, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, y)
    assert model.set_params(**QUICK).fit(X, y).summary()["generations"] == 3


def test_a_stopped_scorer_can_be_used_again():
    scorer = Scorer(*data("abalone"), backend="cpu", n_jobs=1)
    before = scorer.score("uniform")["pci"]
    threading.Timer(1, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        scorer.score(["uniform"] * 20_000)
    assert scorer.score("uniform")["pci"] == before


def test_a_time_limit_keeps_the_best_so_far_and_progress_is_shown_on_request(capsys):
    X, y = data("servo")
    stopped = endless(time_limit=2).fit(X, y)
    done = stopped.summary()["generations"]
    assert done > 0
    assert stopped.measures_ == CaseRegressor("ccbi", generations=done, population=8).fit(X, y).measures_
    assert capsys.readouterr().err == ""
    endless(time_limit=0.3, verbose=True).fit(X, y)
    assert "training: 100%" in capsys.readouterr().err


def test_the_example_beats_equal_weights():
    example = runpy.run_path(ROOT / "python" / "examples" / "own_optimiser.py")
    assert example["result"].fun < 0.9 * example["uniform"]

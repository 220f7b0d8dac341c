import contextlib
from dataclasses import replace

import pytest
from helpers import DEFAULTS, changed, command, new_study, set_param

from medsound.estimators.training import device
from medsound.files import write_json
from medsound.runner import announcing


@pytest.mark.parametrize(
    ("trains", "models", "said"),
    [
        (True, [], "AGEDR, the controls covariates and channel. It runs on the CPU, with its"),
        (False, ["dacnn", "svm", "ensemble"], "fits dacnn, svm, the controls"),
        (False, ["dacnn"], "networks on card 0, card 1."),
        (False, ["svm"], "It runs on the CPU."),
    ],
)
def test_a_run_says_what_it_fits_and_on_which_device(monkeypatch, trains, models, said):
    monkeypatch.setattr(announcing, "GPU_DRIVERS", ["/dev/null"])
    monkeypatch.setattr(device, "choose_devices", lambda _: (["0", "1"], True))
    monkeypatch.setattr(device, "device_name", "card {}".format)
    train, baselines = changed("train", enabled=trains), changed("baselines", models=models)
    assert said in announcing.opening(replace(DEFAULTS, train=train, baselines=baselines))


def test_a_commit_is_advised_where_gits_metrics_are_no_baseline_for_an_experiment(tmp_path):
    with contextlib.chdir(new_study(tmp_path, "demo", None)):
        write_json(metrics := tmp_path / "metrics/classification.json", 1)
        assert announcing.baseline_advice().startswith("To compare")
        command("sh", "-c", "git add -A && git commit -m Baseline")
        assert not announcing.baseline_advice()
        write_json(metrics, 2)
        assert "another machine" in announcing.baseline_advice()
        set_param(tmp_path, "train.w4", 0.02)
        assert not announcing.baseline_advice()

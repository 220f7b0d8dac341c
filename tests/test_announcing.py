from dataclasses import replace

import pytest
from helpers import DEFAULTS, changed

from medsound.estimators.training import device
from medsound.runner import announcing


@pytest.mark.parametrize(
    ("trains", "models", "said"),
    [
        (
            True,
            [],
            "AGEDR, beside the controls covariates and channel. It runs on the CPU, with",
        ),
        (False, ["dacnn", "svm", "ensemble"], "fits dacnn, svm, beside the controls"),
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

"""Every model of ours passes the conformance check, and a faulty one does not."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import DEFAULTS, changed

from medsound.config.catalogue import BASELINES, CONTROLS, HEADS
from medsound.estimators.conformance import TRAINING_ROWS, conformance
from medsound.estimators.controls import Regression
from medsound.estimators.fitting import fit_estimator
from medsound.estimators.making import Recipe
from medsound.estimators.run import Run
from medsound.graphs.building import parse
from medsound.runner.checking import check_model

# Small rows and batches keep the networks quick.
SPECTROGRAM, VECTOR = (64, 64), (24,)
QUICK = {"epochs": 8, "batch_size": 12, "patience": None}
SECTIONS = {
    name: section | QUICK if "epochs" in section else section
    for name, section in DEFAULTS.baselines.sections.items()
}
SECTIONS["mobilenet_v2"] |= {"epochs": 3, "batch_size": 16}
SECTIONS["ibd_sr"] |= {"epochs": 10, "batch_size": 16}
# These learn a few rows by heart, so they get as many as a user's check does.
NEED_ALL_ROWS = ["mobilenet_v2", "ibd_sr", "agedr_nn_beta", "agedr_svm_beta"]
PARAMS = replace(
    DEFAULTS,
    baselines=changed("baselines", sections=SECTIONS),
    train=changed("train", epochs=6, batch_size=12, lr_vae=0.001, lr_classifier=0.002),
)


def rows_for(name):
    return TRAINING_ROWS if name in NEED_ALL_ROWS else 84


def failed(problems):
    return {check: problem for check, problem in problems.items() if problem}


@pytest.mark.parametrize("name", [*HEADS, *BASELINES])
def test_our_models_pass(name):
    # The heads on z-beta try AGEDR's encoder for vectors, and the others its convolutions.
    reads = (HEADS | BASELINES)[name].features
    shape = SPECTROGRAM if reads in ("logmel", "stft", "latent") else VECTOR
    assert failed(check_model(name, PARAMS, shape, rows=rows_for(name))) == {}


@pytest.mark.parametrize("name", ["svm_noise", "gmm", "aann", "encoder", "dacnn", "agedr_nn_beta"])
def test_they_pass_with_three_classes(name):
    shape = SPECTROGRAM if name == "dacnn" else VECTOR
    assert failed(check_model(name, PARAMS, shape, classes=3, rows=rows_for(name))) == {}


def check(make):
    return failed(conformance(lambda *fit: fit_estimator(make, *fit, Run()), VECTOR))


@pytest.mark.parametrize("name", CONTROLS)
def test_the_controls_pass(name):
    assert check(Recipe(CONTROLS[name], {})) == {}


class Deaf(Regression):
    def fit(self, examples, tuning, run):
        shuffled = replace(examples, labels=np.arange(len(examples)) // 2 % 2)
        return super().fit(
            shuffled.with_inputs(examples.inputs[:] * (np.arange(24) < 3)), tuning, run
        )


class Unseeded(Regression):
    fits = iter(range(1, 100))

    def fit(self, examples, tuning, run):
        return super().fit(examples.with_inputs(examples.inputs[:] ** next(self.fits)), tuning, run)


class CentresTheTestRows(Regression):
    def margins(self, inputs):
        return super().margins(inputs[:] - inputs[:].mean(axis=0))


class ExportsAnother(Regression):
    def export(self, inputs):
        return parse("y = MatMul(x, weights)", weights=np.ones((24, 1)))


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (Deaf, "learns a planted signal"),
        (Unseeded, "is repeatable"),
        (CentresTheTestRows, "does not leak"),
        (ExportsAnother, "exports to the same scores"),
    ],
)
def test_each_fault_is_caught(make, name):
    assert name in check(make)

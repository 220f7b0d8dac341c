import numpy as np
import pandas as pd
import pytest
from torch import nn

from medsound.corpus.cohort import Cohort
from medsound.corpus.variable import Variable
from medsound.estimators.agedr.erasure import fit_erasure
from medsound.estimators.training.device import infer
from medsound.evaluation.disentanglement import measure
from medsound.evaluation.probes import OutOfFold
from medsound.protocol.plan import Fit, Plan

COUNT = 1200
BLOCKS = {"beta": slice(0, 4), "sex": slice(4, 6), "age": slice(6, 8)}
RNG = np.random.default_rng(0)
LABELS, SEX = RNG.integers(2, size=(2, COUNT))
AGE = RNG.normal(size=COUNT) + 1.5 * LABELS
ATTRIBUTES = {"sex": Variable(np.array(["F", "M"])[SEX]), "age": Variable(AGE)}
HALVES = np.arange(COUNT).reshape(2, -1)


def latent(sex_shift=0.0, sex_spread=0.0, age_slope=0.0):
    """Each attribute in its block, the label in z-beta, and as much leaking there as is asked."""
    z = np.random.default_rng(1).normal(size=(COUNT, 8))
    z[:, 0] += 2.5 * LABELS
    z[:, 1] += sex_shift * SEX
    z[:, 2] *= 1 + sex_spread * SEX
    z[:, 3] += age_slope * AGE
    z[:, 4:6] += 6 * SEX[:, None]
    z[:, 6] += 5 * AGE
    return z.astype(np.float32)


def figures(*latents):
    names = np.arange(COUNT).astype(str)
    units = pd.DataFrame({"recording": names, "subject": names, "label": LABELS.astype(str)})
    fits = [
        Fit(str(i), "fold", "", HALVES[1 - i], HALVES[0][:0], HALVES[i])
        for i in range(len(latents))
    ]
    cohort = Cohort(units, units, ["0", "1"], np.arange(COUNT), True, True)
    return measure(OutOfFold(Plan(cohort, fits), 100, 0), list(latents), BLOCKS, ATTRIBUTES)


def test_a_disentangled_space_is_seen_as_one_even_when_folds_differ():
    found = figures(latent(), -latent())
    sex, age = found["sex"], found["age"]
    assert min(sex["own_block_auc"], sex["kmeans_accuracy"], age["own_block_rho"]) > 0.95
    assert max(sex["residual_auc"], sex["kmeans_chance"], sex["majority_share"]) < 0.56
    assert min(sex["dci_completeness"], sex["dci_disentanglement"], 1.5 * sex["mig"]) > 0.8
    assert found["label"]["residual_auc"] > 0.9
    # Age is read from z-beta through the disease, but not within a class.
    assert abs(age["within_classes"]["beta"]["rho"]) < 0.1 < 0.3 < age["residual_rho"]


def test_a_leak_that_is_not_linear_is_found():
    reading = figures(latent(sex_spread=4))["sex"]["blocks"]["beta"]
    assert reading["auc_low"] > 0.7
    assert reading["probe"].startswith("RBF")


@pytest.mark.parametrize("missing", [0, 0.3])
def test_erasure_removes_the_attributes_and_keeps_the_disease(missing):
    z, train = latent(sex_shift=3, sex_spread=4, age_slope=1), HALVES[1]
    values = np.column_stack([SEX, AGE])
    values[np.random.default_rng(2).random(values.shape) < missing] = np.nan
    parts = fit_erasure(z[train], list(BLOCKS.values()), values[train], [2, None], LABELS[train])
    erased = infer(nn.Sequential(*parts), z)
    before, after = figures(z), figures(erased)
    assert before["sex"]["residual_auc"] > 0.95 > 0.6 > after["sex"]["residual_auc"]
    rho = [found["age"]["within_classes"]["beta"]["rho"] for found in (before, after)]
    assert rho[0] > 0.6 > 0.15 > rho[1]
    assert after["label"]["residual_auc"] > 0.9


def test_erasure_takes_each_attribute_out_of_the_others_blocks():
    z, train = latent(), HALVES[1]
    z[:, 7] += 4 * SEX
    z[:, 5] += 2 * AGE
    values = np.column_stack([SEX, AGE])[train]
    parts = fit_erasure(z[train], list(BLOCKS.values()), values, [2, None], LABELS[train])
    before, after = figures(z), figures(infer(nn.Sequential(*parts), z))
    sex, age = ([f[name]["within_classes"] for f in (before, after)] for name in ("sex", "age"))
    assert sex[0]["age"]["auc"] > 0.95 > 0.6 > sex[1]["age"]["auc"]
    assert age[0]["sex"]["rho"] > 0.6 > 0.2 > age[1]["sex"]["rho"]
    assert min(sex[1]["sex"]["auc"], age[1]["age"]["rho"]) > 0.9

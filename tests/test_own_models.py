"""A user's own models and stages, in the study's folder, with no edit to the package."""

import re
import shutil

import pytest
from helpers import (
    ROOT,
    artifact,
    command,
    init,
    metrics,
    new_study,
    run_stages,
    stages_run,
    write_corpus,
)

import medsound
from medsound.config.loading import load_params
from medsound.errors import UserError

# The files and params are the very ones that the manual shows.
MANUAL = (ROOT / "docs/extending.md").read_text()
FILES = dict(re.findall(r"```python\n# (models/\w+\.py)\n(.*?)```", MANUAL, re.DOTALL))
SECTIONS = re.findall(r"^  (\w+): (\{model: .*)$", MANUAL, re.MULTILINE)
OWN = [name for name, _ in SECTIONS]
OWN_STAGE = re.search(r"```yaml\n# dvc.yaml\nstages:\n(.*?)```", MANUAL, re.DOTALL)[1]
OWN_PARAMS = re.search(r"```yaml\n# params.yaml\n(worst:.*?)```", MANUAL, re.DOTALL)[1]
MEANS = """
from dataclasses import dataclass

import medsound
from medsound.graphs.building import parse


class Means(medsound.Estimator):
    @dataclass(frozen=True)
    class Settings(medsound.Estimator.Settings):
        gain: float = 0

    def fit(self, examples, tuning, run):
        rows = examples.inputs[:].reshape(len(examples), -1)
        well, ill = (rows[examples.labels == label].mean(axis=0) for label in (0, 1))
        self.weights = self.settings.gain * (ill - well)[:, None]
        return self

    def margins(self, inputs):
        return inputs[:].reshape(len(inputs), -1) @ self.weights

    def export(self, inputs):
        return parse("rows = Flatten(x) y = MatMul(rows, weights)", weights=self.weights)
"""


def write_models(folder):
    (folder / "models").mkdir(parents=True)
    for name, code in FILES.items():
        (folder / name).write_text(code)
    return [f"baselines.{name}={section}" for name, section in SECTIONS]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own") / "study"
    write_corpus(folder / "data", 32)
    overrides = [*write_models(folder), f"baselines.models=[{','.join(OWN)},ensemble]", "jobs=2"]
    overrides += ["train.enabled=false", "evaluate.primary=ensemble"]
    new_study(folder, "cough", folder / "data/recordings.csv", *overrides)
    pipeline = (folder / "dvc.yaml").read_text()
    (folder / "dvc.yaml").write_text(pipeline.replace("\nplots:", f"{OWN_STAGE}\nplots:"))
    (folder / "params.yaml").write_text((folder / "params.yaml").read_text() + OWN_PARAMS)
    (folder / "worst.py").write_text(
        re.search(r"```python\n# worst.py\n(.*?)```", MANUAL, re.DOTALL)[1]
    )
    command("dvc", "repro", cwd=folder)
    return folder


@pytest.mark.parametrize("name", [*OWN, "ensemble"])
def test_each_is_evaluated_audited_and_exported(finished, name):
    assert OWN == ["lasso", "trees", "small_cnn"]
    assert {"auc", "auc_added"} < set(metrics(finished, "classification")[name])
    assert metrics(finished, "subgroups")[name]["sex"]["groups"]
    expected = artifact(finished, "evaluate/final_fit.csv").query("model == @name")[:5]
    model = medsound.load_model(finished / "artifacts/export" / name)
    found = model.predict([finished / "data" / file for file in expected["recording"]])
    assert found["score"].tolist() == pytest.approx(expected["score"].tolist(), abs=2e-4)


def test_the_users_stage_ran_and_git_sees_their_code_but_not_their_data(finished):
    assert len(artifact(finished, "worst.csv")) == 10
    untracked = command("git", "status", "--porcelain", "-uall", cwd=finished).stdout
    assert "models/cnn.py" in untracked
    assert not re.search("data/|__pycache__|worst.csv", untracked)


def test_an_edit_to_a_models_file_or_to_what_it_imports_reruns_it_alone(finished, tmp_path):
    own = shutil.copytree(finished, tmp_path / "study")
    assert stages_run(command("dvc", "repro", cwd=own)) == set()
    (own / "models/sizes.py").write_text("TREES = 5\n")
    (own / "models/trees.py").write_text(
        "from sizes import TREES\n" + FILES["models/trees.py"].replace("300", "TREES")
    )
    assert stages_run(command("dvc", "repro", "evaluate", cwd=own)) == {
        "baseline@trees",
        "evaluate",
    }
    (own / "models/sizes.py").write_text("TREES = 17\n")
    assert stages_run(command("dvc", "repro", "evaluate", cwd=own)) == {
        "baseline@trees",
        "evaluate",
    }


def test_the_user_can_check_a_model(finished):
    assert medsound.Study(finished).check("small_cnn")["passed"].all()
    with pytest.raises(UserError, match="unknown model 'absent'"):
        medsound.Study(finished).check("absent")


def test_arguments_have_the_types_that_were_written(tmp_path):
    arguments = "{C: 1e-3, n: 3, on: true, depth: null, other: None, kind: none, at: {0: [1.5]}}"
    init(
        tmp_path,
        "demo",
        None,
        f"baselines.m={{model: 'a:B', features: logmel, arguments: {arguments}}}",
    )
    found = load_params(tmp_path / "params.yaml").baselines.sections["m"]["arguments"]
    expected = {"C": 0.001, "n": 3, "on": True, "depth": None, "other": None, "kind": "none"}
    assert repr(found) == repr(expected | {"at": {0: [1.5]}})


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ("{model: 'models/absent.py:Net', features: logmel}", "there is no file"),
        ("{model: 'models/cnn.py:Absent', features: logmel}", "defines no 'Absent'"),
        ("{model: 'models/dotted.py:Net', features: logmel}", "import it by its plain name"),
        ("{model: 'sklearn.svm:SVZ', features: logmel}", "no attribute 'SVZ'"),
        ("{model: 'absent_library:Net', features: logmel}", "No module named"),
        ("{model: sklearn.svm.SVC, features: logmel}", "expected FILE.py:NAME or MODULE:NAME"),
        ("{model: 'sklearn.svm:SVC', features: mfcc}", "features: expected one of: logmel"),
        ("{model: 'sklearn.svm:SVC', features: logmel, arguments: {c: 1}}", "cannot be made with"),
        ("{model: 'sklearn.svm:SVR', features: logmel}", "this gives a SVR"),
        ("{model: 'models/cnn.py:SmallCnn', features: logmel, epoch: 1}", "Did you mean 'epochs'"),
        ("{features: logmel}", "needs `model` and `features`"),
    ],
)
def test_a_mistake_is_named_before_anything_is_trained(tmp_path, section, message):
    write_models(tmp_path)
    (tmp_path / "models/dotted.py").write_text("from .cnn import SmallCnn as Net\n")
    with pytest.raises(UserError, match=message):
        init(tmp_path, "demo", None, "baselines.models=[mine]", f"baselines.mine={section}")


def test_an_estimator_of_the_users_own_has_its_own_settings(tmp_path):
    (tmp_path / "means.py").write_text(MEANS)
    section = "{model: 'means.py:Means', features: logmel, gain: 2}"
    init(tmp_path, "demo", None, f"baselines.means={section}", "baselines.models=[means]")
    assert command("medsound", "check", "means", cwd=tmp_path).stdout.count(",True,") == 4


def test_a_model_that_onnx_cannot_hold_is_evaluated_and_its_folder_says_why(tmp_path, corpus):
    section = "baselines.near={model: 'sklearn.neighbors:NearestCentroid', features: acoustic}"
    overrides = [section, "baselines.models=[near]", "train.enabled=false", "evaluate.primary=near"]
    study = run_stages(new_study(tmp_path, "cough", corpus, *overrides, "jobs=1"))
    assert metrics(study, "classification")["near"]["auc"] > 0.7
    with pytest.raises(UserError, match=r"'near' is not exported.*NearestCentroid"):
        medsound.load_model(study / "artifacts/export/near")

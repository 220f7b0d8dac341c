"""Studies of every format still run. Never edit a file under formats/; add one."""

import contextlib
import shutil

import pytest
import yaml
from helpers import ROOT, command, metrics, run_stages, set_param

from medsound.config.loading import load_params
from medsound.config.upgrade import upgrade_study
from medsound.errors import UserError

QUICK = {"source.demo_recordings": 20, "split.folds": 2, "train.epochs": 1, "jobs": 1}
QUICK |= {"classify.nn_steps": 5, "baselines.models": ["svm"]}
OWN_STAGE = """\
  # My own table of counts.
  count:
    cmd: wc -l artifacts/split/folds.csv > count.txt  # one row a recording
    deps: [artifacts/split]
    outs: [count.txt]

plots:
"""


@pytest.fixture
def old(tmp_path):
    shutil.copy(ROOT / "tests/formats/study-1/pipeline.yaml", tmp_path / "dvc.yaml")
    shutil.copy(ROOT / "tests/formats/study-1/params.yaml", tmp_path)
    return tmp_path


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


def test_a_study_of_format_1_runs_after_the_upgrade_that_its_message_names(old):
    for key, value in QUICK.items():
        set_param(old, key, value)
    with pytest.raises(UserError, match="Run `medsound upgrade`"):
        run_stages(old)
    command("medsound", "upgrade", cwd=old)
    assert metrics(run_stages(old), "classification")["svm"]["recordings"] == 20
    assert (old / "artifacts/report/index.html").exists()


def test_a_study_of_format_2_runs_after_any_upgrade(tmp_path):
    shutil.copy(ROOT / "tests/formats/study-2/pipeline.yaml", tmp_path / "dvc.yaml")
    shutil.copy(ROOT / "tests/formats/study-2/params.yaml", tmp_path)
    for key, value in QUICK.items():
        set_param(tmp_path, key, value)
    upgrade_study(tmp_path)
    run_stages(run_stages(tmp_path, last="manuscript"), "listen")
    assert metrics(tmp_path, "classification")["svm"]["recordings"] == 20
    assert (tmp_path / "artifacts/report/index.html").exists()


def unordered(value):
    if isinstance(value, dict):
        return {key: unordered(inner) for key, inner in value.items()}
    return sorted(value, key=str) if isinstance(value, list) else value


def test_an_upgraded_study_is_a_new_one_with_its_own_learning_rates(old):
    upgrade_study(old)
    rates = "  lr_vae: {}\n  lr_ame: {}\n  lr_classifier: {}\n".format
    edit(old / "params.yaml", rates("0.0001", "0.0003", "0.0002"), rates(0.001, 0.003, 0.002))
    for name in ("dvc.yaml", "params.yaml"):
        upgraded, new = (yaml.safe_load((folder / name).read_text()) for folder in (old, ROOT))
        assert unordered(upgraded) == unordered(new)


def test_the_users_values_comments_and_stages_are_kept(old):
    edit(old / "dvc.yaml", "plots:\n", OWN_STAGE)
    edit(
        old / "dvc.yaml",
        "deps: [artifacts/scan/code/source]",
        "deps: [artifacts/scan/code/source, notes.md]",
    )
    edit(
        old / "params.yaml",
        "  w4: 0.01  # disentanglement",
        "  # Größer is better.\n  w4: 1e-05  # tried",
    )
    edit(old / "params.yaml", "positive: COVID-19", "positive: 007")
    edit(old / "params.yaml", "source: demo", "source: coughvid")
    assert "now has format 2" in upgrade_study(old)

    pipeline, text = (old / "dvc.yaml").read_text(), (old / "params.yaml").read_text()
    assert OWN_STAGE in pipeline
    assert "notes.md" in pipeline
    assert "  # Größer is better.\n  w4: 1e-05  # tried" in text
    with contextlib.chdir(old):
        params = load_params(old / "params.yaml")
    assert (params.train.w4, params.data.positive) == (1e-5, "007")
    assert params.data.columns.subject == "none"
    assert "already" in upgrade_study(old)
    assert (old / "params.yaml").read_text() == text


def test_a_study_of_a_later_format_is_left_alone(old):
    edit(old / "dvc.yaml", "study_format: 1", "study_format: 3")
    with pytest.raises(UserError, match="Install a later medsound"):
        upgrade_study(old)

"""What users stored in each format still opens. Never edit a file under formats/; add one."""

import shutil

from helpers import ROOT, metrics, run_stages, set_param

FORMATS = ROOT / "tests/formats"


def test_a_study_of_format_1_runs(tmp_path):
    shutil.copy(FORMATS / "study-1/pipeline.yaml", tmp_path / "dvc.yaml")
    shutil.copy(FORMATS / "study-1/params.yaml", tmp_path)
    quick = {"source.demo_recordings": 20, "split.folds": 2, "train.epochs": 1, "jobs": 1}
    for key, value in (quick | {"classify.nn_steps": 5, "baselines.models": ["svm"]}).items():
        set_param(tmp_path, key, value)
    assert metrics(run_stages(tmp_path), "classification")["svm"]["recordings"] == 20
    assert (tmp_path / "artifacts/report/index.html").exists()

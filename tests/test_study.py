"""The Python API, and the examples in its docstrings and in the manual."""

import doctest
import gc
import importlib
import os
import re
import sys
import threading

import pytest
import threadpoolctl
import torch
from helpers import QUICK, ROOT, command, metrics, write_corpus

import medsound
from medsound.config.editing import parse_override


def surroundings():
    pools = {pool["filepath"]: pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
    collector = gc.get_threshold(), gc.isenabled(), gc.get_freeze_count()
    return (
        os.getcwd(),
        dict(os.environ),
        collector,
        torch.get_num_threads(),
        threading.active_count(),
    ), pools


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds a finished `study`, and `new` recordings."""
    folder = tmp_path_factory.mktemp("api")
    write_corpus(folder / "data", 20)
    write_corpus(folder / "new", 12, first_seed=1000)
    before, pools = surroundings()
    params = dict(map(parse_override, [*QUICK, "jobs=1"]))
    study = medsound.Study.create(folder / "study", "cough", folder / "data/recordings.csv", params)
    with pytest.raises(medsound.UserError, match="Run it first"):
        _ = study.metrics
    study.run().model().predict(folder / "new/audio")
    assert surroundings()[0] == before
    assert pools.items() <= surroundings()[1].items()
    return folder


def test_results_are_the_pipelines_own(folder):
    study = medsound.Study(folder / "study")
    assert (
        study.metrics.loc["agedr_nn"].dropna().to_dict()
        == metrics(study.folder, "classification")["agedr_nn"]
    )
    assert study.predictions.groupby("model")["score"].count().eq(20).all()
    assert study.findings.loc["beats_chance", "detail"] in study.report.read_text()
    assert "up to date" in command("dvc", "status", "report", cwd=study.folder).stdout


def test_a_mistake_is_one_error_and_a_bad_param_is_not_written(folder):
    study = medsound.Study(folder / "study")
    with pytest.raises(medsound.UserError, match=r"^train\.epochs: expected"):
        study.run({"train.epochs": 0})
    assert study.params["train"]["epochs"] == 1
    with pytest.raises(
        medsound.UserError, match=r"^data\.covariates names the column 'agee'[^\n]*$"
    ):
        study.run({"data.covariates": ("agee",)})
    study.run({"data.covariates": ["age", "sex"]})
    assert "# the labels to keep" in (study.folder / "params.yaml").read_text()


@pytest.mark.parametrize(
    "module", ["", ".errors", ".study", ".inference.model", ".graphs.building"]
)
def test_the_examples_in_the_docstrings(folder, monkeypatch, module):
    monkeypatch.chdir(folder)
    study = medsound.Study("study")
    names = {"medsound": medsound, "study": study, "model": study.model()}
    found = importlib.import_module(f"medsound{module}")
    result = doctest.testmod(found, extraglobs=names, optionflags=doctest.ELLIPSIS)
    assert result.attempted > result.failed == 0


def test_the_reference_page_names_all_that_is_public():
    page = (ROOT / "docs/api.md").read_text()
    names = [name for name in medsound.__all__ if name[0] != "_"]
    for kind in (medsound.Study, medsound.Model, medsound.Estimator):
        names += [name for name in vars(kind) if name[0] != "_"]
    assert [name for name in names if not re.search(rf"`(\w+\.)?{name}\b", page)] == []


def test_a_colleague_scores_a_clip_with_onnxruntime_and_numpy_alone(folder, monkeypatch):
    snippet = re.search(
        r"```python\n(import json\n.*?)```", (ROOT / "docs/models.md").read_text(), re.DOTALL
    )[1]
    model = medsound.Study(folder / "study").model()
    clips = model.reader([(folder / "new/audio/0.wav", None)]).inputs["samples"][:]
    clips.dump(folder / "clips.pickle")
    blocked = "import sys; sys.modules.update(medsound=None, torch=None, onnx=None, pandas=None)"
    load = f"import numpy; clips = numpy.load({str(folder / 'clips.pickle')!r}, allow_pickle=True)"
    printed = command(
        sys.executable, "-c", f"{blocked}\n{load}\n{snippet}", cwd=folder / "study"
    ).stdout
    expected = model.predict(folder / "new/audio/0.wav")["score"][0]
    assert float(printed.split()[0]) == pytest.approx(expected, abs=1e-5)

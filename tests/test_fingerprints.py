"""Which stages a change to the code or to a library reaches."""

import contextlib
import shutil
import sys
from importlib import metadata

import pytest
from helpers import ROOT, STAGES, command, new_study

from medsound.config.loading import load_params
from medsound.runner import code
from medsound.runner.scanning import fingerprints

ALL = {*STAGES, "baseline-svm", "baseline-dacnn"} - {"scan", "baseline"}
PRAAT, DRAWING = {"baseline-svm", "measures"}, {"manuscript", "report"}
FITTING = {"pretrain", "classify", "baseline-svm", "baseline-dacnn"}


@pytest.fixture
def study(tmp_path):
    return new_study(tmp_path / "study", "demo", None, "baselines.models=[svm, dacnn]")


def differing(before, after):
    return {name for name in before if before[name] != after[name]}


def test_an_edit_reaches_the_stages_that_run_the_file(study, tmp_path):
    for name in ("src", "stages"):
        shutil.copytree(ROOT / name, tmp_path / name)

    def scanned():
        scan = [sys.executable, "-m", "medsound.pipeline", "scan"]
        command(*scan, cwd=study, PYTHONPATH=str(tmp_path / "src"))
        return {file.name: file.read_text() for file in (study / "artifacts/scan/code").iterdir()}

    expected = {
        "report/page.html": {"report"},
        "report/training_plots.py": {"manuscript", "report"},
        "report/wording.py": {"manuscript", "report"},
        "features/shape.py": {"measures"},
        "audio/trading.py": {"cues"},
        "estimators/agedr/losses.py": {"pretrain", "classify"},
        "estimators/networks/dacnn.py": {"baseline-dacnn"},
        "audio/segment.py": {"segment"},
        "config/schema.py": set(),
        "version.py": ALL,
    }
    before = scanned()
    for file, stages in expected.items():
        with (tmp_path / "src/medsound" / file).open("a") as source:
            source.write('__version__ = "9"\n')
        assert differing(before, before := scanned()) == stages, file


@pytest.mark.parametrize(
    ("library", "reached", "spared"),
    [
        ("torch", FITTING, {"segment", "features", "split", "evaluate", "export", "report"}),
        ("av", {"segment"}, {"features", *FITTING}),
        ("scikit-learn", {"classify", "baseline-svm", "analyze"}, {"segment", "pretrain"}),
        ("praat-parselmouth", PRAAT, ALL - PRAAT),
        ("matplotlib", DRAWING, ALL - DRAWING),
        ("python-docx", {"manuscript"}, ALL - {"manuscript"}),
        ("tqdm", set(), ALL),
    ],
)
def test_a_library_reaches_the_stages_that_use_it(study, monkeypatch, library, reached, spared):
    def scanned():
        with contextlib.chdir(study):
            found = fingerprints(load_params(study / "params.yaml"))
        return {file.name: text for file, text in found.items()}

    before, version = scanned(), metadata.version
    monkeypatch.setattr(
        code.metadata, "version", lambda name: "99" if name == library else version(name)
    )
    changed = differing(before, scanned())
    assert reached <= changed
    assert not changed & spared


@pytest.mark.parametrize(
    "line",
    [
        "import parts.deep",
        "from parts.deep import SIZE",
        "from parts import (\n    deep,\n)",
        "import os, parts.deep as d",
    ],
)
def test_the_users_own_imports_are_followed(tmp_path, line):
    (tmp_path / "parts").mkdir()
    (tmp_path / "model.py").write_text(f"{line}\n")
    (tmp_path / "parts/deep.py").write_text("from .sizes import SIZE\n")
    digests = set()
    for size in (1, 2):
        (tmp_path / "parts/sizes.py").write_text(f"SIZE = {size}\n")
        digests.add(code.Code().digest([str(tmp_path / "model.py")]))
    assert len(digests) == 2

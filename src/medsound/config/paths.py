"""Where a study keeps things. Stages run in the study's folder, or in DVC's copy of it."""

from pathlib import Path

from medsound.files import study_root

PARAMS = Path("params.yaml")
METRICS = Path("metrics")
PLOTS = METRICS / "plots"
ARTIFACTS = Path("artifacts")

SCAN = ARTIFACTS / "scan"
SOURCE = ARTIFACTS / "source"
FILTER = ARTIFACTS / "filter"
SEGMENT = ARTIFACTS / "segment"
PAD = ARTIFACTS / "pad"
FEATURES = ARTIFACTS / "features"
SPLIT = ARTIFACTS / "split"
PRETRAIN = ARTIFACTS / "pretrain"
CLASSIFY = ARTIFACTS / "classify"
BASELINES = ARTIFACTS / "baselines"
EVALUATE = ARTIFACTS / "evaluate"
ANALYZE = ARTIFACTS / "analyze"
EXPORT = ARTIFACTS / "export"
MEASURES = ARTIFACTS / "measures"
CUES = ARTIFACTS / "cues"
MANUSCRIPT = ARTIFACTS / "manuscript"
LISTEN = ARTIFACTS / "listen"
REPORT = ARTIFACTS / "report"
FIGURES = ARTIFACTS / "figures"
AUDIO = SEGMENT / "audio.json"  # It stands for the samples, which are in the cache alone.
LOSSES = PRETRAIN / "losses.csv"

PACKAGE = Path(__file__).parent.parent


def cache() -> Path:
    """Work that can be redone, such as decoded audio and checkpoints. DVC does not track it."""
    return study_root() / ".cache"


def template() -> Path:
    """dvc.yaml, params.yaml and stages/: inside an installed package, or at the checkout's top."""
    installed = PACKAGE / "template"
    return installed if installed.is_dir() else PACKAGE.parent.parent


def stage_script(stage: str) -> Path:
    return template() / "stages" / f"{stage}.py"

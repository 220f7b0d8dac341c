"""Where a study keeps things. Stages run in the study's folder, or in DVC's copy of it."""

from pathlib import Path

from medsound.files import in_study, study_root
from medsound.settings import Params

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
REPORT = ARTIFACTS / "report"
FIGURES = ARTIFACTS / "figures"

PACKAGE = Path(__file__).parent.parent


def cache() -> Path:
    """Work that can be redone, such as decoded audio and checkpoints. DVC does not track it."""
    return study_root() / ".cache"


def template() -> Path:
    """dvc.yaml, params.yaml and stages/: inside an installed package, or at the checkout's top."""
    installed = PACKAGE / "template"
    return installed if installed.is_dir() else PACKAGE.parent.parent


def data_location(params: Params) -> Path:
    """The user's table, or a folder in COUGHVID's layout."""
    if params.data.synthetic:
        return (SOURCE / "demo").absolute()
    if params.data.path:
        return in_study(params.data.path)
    from medsound.corpus.archive import fetch

    return fetch(params.source.archive_url, params.source.archive_md5)

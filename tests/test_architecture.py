import re
import sys

from helpers import ROOT, command

from medsound import catalogue

PACKAGE = ROOT / "src/medsound"
LAYERS = [
    "corpus",
    "audio",
    "features",
    "models",
    "training",
    "evaluation",
    "export",
    "report",
    "pipeline",
    "cli",
]


def test_no_package_imports_a_higher_one():
    for file in PACKAGE.rglob("*.py"):
        own = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        source = file.read_text()
        assert "import medsound" not in source  # stage fingerprints follow `from` imports only
        if own != "__init__":
            higher = LAYERS[LAYERS.index(own) + 1 :] if own in LAYERS else LAYERS
            assert not set(re.findall(r"from medsound\.(\w+)", source)) & set(higher), file


def test_the_training_loop_needs_only_torch_and_numpy():
    blocked = [
        "pandas",
        "sklearn",
        "scipy",
        "pydantic",
        "librosa",
        "av",
        "dvc",
        "yaml",
        "joblib",
        "safetensors",
        "matplotlib",
    ]
    modules = "medsound.training.networks, medsound.models.dacnn, medsound.models.ibd_sr"
    command(
        sys.executable,
        "-c",
        f"import sys; sys.modules.update(dict.fromkeys({blocked})); import {modules}",
    )


def test_every_catalogue_entry_exists():
    references = [entry.code for entry in catalogue.BASELINES.values()]
    references += [*catalogue.FEATURES.values(), *(f"{m}:{n}" for n, m in catalogue.PARTS.items())]
    assert all(callable(catalogue.resolve(reference)) for reference in references)

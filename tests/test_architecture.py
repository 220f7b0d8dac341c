import ast
import graphlib
import sys

from helpers import ROOT, command

from medsound.config import catalogue
from medsound.inference.format_1.members import PARTS

PACKAGE = ROOT / "src/medsound"
HELPERS = ["version", "errors", "files", "tables", "rows", "process", "parallel", "resident"]
LAYERS = [
    *HELPERS,
    *("graphs", "config", "corpus", "audio", "channel", "features", "protocol"),
    *("estimators", "evaluation"),
    *(
        "inference",
        "listening",
        "runner",
        "report",
        "manuscript",
        "scaffold",
        "study",
        "external",
        "cli",
        "pipeline",
        "__main__",
        "__init__",
    ),
]


def imports():
    """The modules of ours that each one imports, anywhere in its file."""
    files = {
        ".".join(f.relative_to(PACKAGE).with_suffix("").parts): f for f in PACKAGE.rglob("*.py")
    }
    graph = {name: set() for name in files}
    for name, file in files.items():
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("medsound"):
                named = [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
                graph[name] |= {module.removeprefix("medsound.") for module in named} & set(files)
    return graph


def test_there_is_no_import_cycle_and_no_package_imports_a_higher_one():
    graphlib.TopologicalSorter(graph := imports()).prepare()
    for module, imported in graph.items():
        own = LAYERS.index(module.partition(".")[0])
        assert [name for name in imported if LAYERS.index(name.partition(".")[0]) > own] == [], (
            module
        )


def test_the_training_loop_needs_only_torch_and_numpy():
    blocked = "pandas sklearn scipy pydantic librosa av dvc yaml joblib safetensors matplotlib"
    blocked += " onnx onnxruntime"
    modules = ["agedr.training", "networks.dacnn", "networks.ibd_sr"]
    program = f"import sys; sys.modules.update(dict.fromkeys({blocked!r}.split()))"
    command(sys.executable, "-c", "; import medsound.estimators.".join([program, *modules]))


def test_every_catalogue_entry_exists():
    tables = [catalogue.BASELINES, catalogue.HEADS, catalogue.CONTROLS, catalogue.FEATURES]
    references = [entry.code for table in tables for entry in table.values()]
    assert all(callable(catalogue.resolve(name)) for name in [*references, *PARTS.values()])

"""Check the params and the table, and fingerprint the code and data that DVC cannot see."""

from medsound.files import write_text
from medsound.pipeline import paths
from medsound.pipeline.runner import Stage
from medsound.pipeline.scanning import check_extras, code_fingerprints, data_fingerprints


def run(stage: Stage) -> None:
    check_extras(stage.params)
    for name, fingerprint in data_fingerprints(stage.params).items():
        write_text(paths.SCAN / "data" / name, fingerprint)
    for name, fingerprint in code_fingerprints(stage.params).items():
        write_text(paths.SCAN / "code" / name, fingerprint)

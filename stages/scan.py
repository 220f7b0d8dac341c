"""Check the params and the table, and fingerprint the code and data that DVC cannot see."""

from medsound.files import write_text
from medsound.runner.announcing import opening
from medsound.runner.scanning import check_extras, fingerprints
from medsound.runner.stage import Stage


def run(stage: Stage) -> None:
    check_extras(stage.params)
    print(opening(stage.params))
    for file, fingerprint in fingerprints(stage.params).items():
        write_text(file, fingerprint)

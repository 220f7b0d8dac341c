"""`python -m medsound.pipeline STAGE [MODEL]`, which stages/run calls."""

import sys

from medsound.errors import reported
from medsound.pipeline.runner import run_stage
from medsound.process import tune_process

if __name__ == "__main__":
    tune_process()
    with reported():
        run_stage(*sys.argv[1:])

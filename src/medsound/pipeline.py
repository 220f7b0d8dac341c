"""`python -m medsound.pipeline STAGE [MODEL]`, which stages/run calls."""

import os
import sys

from medsound.errors import reported
from medsound.process import end_with, stage_starter, tune_process
from medsound.runner.running import run_stage

if __name__ == "__main__":
    tune_process()
    if "DVC_ROOT" in os.environ:
        end_with(stage_starter())
    with reported():
        run_stage(*sys.argv[1:])

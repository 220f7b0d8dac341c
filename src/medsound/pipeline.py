"""`python -m medsound.pipeline STAGE [MODEL]`, which stages/run calls."""

import os
import sys

from medsound.errors import reported
from medsound.process import stage_starter, tune_process
from medsound.resident import hand_over


def run(name: str, model: str = "") -> bool:
    """Run a stage, and tell whether this process may run the next. Its end frees a GPU."""
    tune_process()
    from medsound.runner.running import run_stage

    run_stage(name, model)
    return not ((torch := sys.modules.get("torch")) and torch.cuda.is_initialized())


if __name__ == "__main__":
    with reported():
        if "DVC_ROOT" in os.environ:
            hand_over(run, sys.argv[1:], stage_starter(), afresh=sys.argv[1] == "scan")
        else:
            run(*sys.argv[1:])

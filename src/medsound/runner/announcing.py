"""The line with which a run begins."""

import os

from medsound.config.catalogue import CLASSICAL, CONTROLS, listed_baselines
from medsound.config.schema import Params

# What the drivers of NVIDIA's and AMD's cards, and Windows' under WSL, make in /dev.
GPU_DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")


def opening(params: Params) -> str:
    """What the study fits, and on what."""
    models = [*(["AGEDR"] if params.train.enabled else []), *listed_baselines(params.baselines)]
    fitted = f"{', '.join(models) or 'no model'}, beside the controls {' and '.join(CONTROLS)}"
    return f"This study fits {fitted}. It runs on {_hardware(params)}."


def _hardware(params: Params) -> str:
    cpu = f"the cluster at {params.cluster}" if params.cluster else "the CPU"
    baselines = listed_baselines(params.baselines).values()
    networks = params.train.enabled or any(not e.code.startswith(CLASSICAL) for e in baselines)
    # torch takes over a second to import, so it is asked only where it might find a GPU.
    wanted = params.compute.device
    if not networks or wanted == "cpu" or (wanted == "auto" and not _has_gpu_driver()):
        return cpu
    from medsound.estimators.training.device import choose_devices, device_name

    devices, _ = choose_devices(params.compute)
    names = ", ".join(map(device_name, devices))
    return cpu if devices == ["cpu"] else f"{cpu}, with its networks on {names}"


def _has_gpu_driver() -> bool:
    return any(map(os.path.exists, GPU_DRIVERS))

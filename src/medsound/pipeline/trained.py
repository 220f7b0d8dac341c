"""The `train` params that `pretrain` ran with. Later stages read them here, and declare none."""

from dataclasses import asdict

from medsound.files import read_json, write_json
from medsound.pipeline import paths
from medsound.settings import Train

FILE = paths.PRETRAIN / "train.json"


def save_trained(settings: Train) -> None:
    write_json(FILE, asdict(settings) if settings.enabled else None)


def load_trained() -> Train | None:
    stored = read_json(FILE)
    return stored and Train.from_dict(stored)

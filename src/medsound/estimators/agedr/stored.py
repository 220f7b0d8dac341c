"""What `pretrain` leaves on disk, and the view of it that the heads are fitted on."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from medsound.config import paths
from medsound.config.schema import Train
from medsound.files import read_json, write_json
from medsound.protocol.plan import Fit
from medsound.protocol.view import View

SETTINGS = paths.PRETRAIN / "train.json"


@dataclass(frozen=True)
class Pretrained:
    """The result of one fit. Few keep their graph, and only a final one has pictures."""

    means: np.ndarray  # of every clip
    history: list[dict[str, float]]
    clips_drawn: int
    graph: bytes | str | None = None
    pictures: dict[str, np.ndarray] = field(default_factory=dict)

    def save(self, folder: Path, beta_width: int) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        np.save(folder / "means.npy", self.means)
        if self.graph is not None:
            from medsound.graphs.building import attempt, parse, save_graph

            beta = parse("y = Gather <axis = 1> (x, columns)", columns=np.arange(beta_width))
            save_graph(folder / "beta.onnx", attempt(lambda: beta))
            save_graph(folder / "encoder.onnx", self.graph)
        if self.pictures:
            np.savez(folder / "pictures.npz", allow_pickle=False, **self.pictures)


@dataclass(frozen=True)
class LatentMeans(View):
    """Each fit's own latent space: all of it, or with `beta_width` z-beta alone."""

    folder: Path
    beta_width: int | None = None

    def inputs(self, fit: Fit) -> np.ndarray:
        return np.load(self.folder / fit.name / "means.npy")[:, : self.beta_width]

    def steps(self, fit: Fit) -> dict[str, Path]:
        folder = paths.PRETRAIN / fit.name
        beta = {"beta": folder / "beta.onnx"} if self.beta_width else {}
        return {
            "features": paths.FEATURES / "extractor/graph.onnx",
            "latent": folder / "encoder.onnx",
            **beta,
        }


def save_trained(settings: Train) -> None:
    write_json(SETTINGS, asdict(settings) if settings.enabled else None)


def load_trained() -> Train | None:
    """The `train` params that `pretrain` ran with. Later stages declare none, and read these."""
    stored = read_json(SETTINGS)
    return stored and Train.from_dict(stored)

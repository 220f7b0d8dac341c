"""From a classical model's features to what it learns from: scaling, damping and PCA."""

from dataclasses import dataclass, replace

import numpy as np

from medsound.graphs.building import Graph, chain, parse
from medsound.rows import Inputs, Rows, in_batches

MAX_COMPONENTS = 512
MAX_DEVIATIONS = 10.0
MAX_ROWS = 4096  # An even sample of this many rows shows the leading directions of any more.
ROWS_AT_ONCE = 1024
NEGLIGIBLE = 1e-6  # of the largest variance, under which float32 tells no direction


@dataclass(frozen=True)
class Linear:
    weight: np.ndarray
    bias: np.ndarray

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return rows @ self.weight + self.bias

    def then(self, last: "Linear") -> "Linear":
        return Linear(self.weight @ last.weight, last(self.bias))

    def graph(self) -> Graph:
        return parse("y = Gemm(x, weight, bias)", **vars(self))


@dataclass(frozen=True)
class Damping:
    """A row loses its product with two narrow matrices."""

    onto: np.ndarray
    back: np.ndarray
    spread: float = 1.0

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return (rows - rows @ self.onto @ self.back) / self.spread

    def then(self, last: Linear) -> Linear:
        return Linear(
            (last.weight - self.onto @ (self.back @ last.weight)) / self.spread, last.bias
        )

    def graph(self) -> Graph:
        steps = """
            along = MatMul(x, onto)
            lost = MatMul(along, back)
            left = Sub(x, lost)
            y = Div(left, spread)
        """
        return parse(steps, **vars(self))


@dataclass(frozen=True)
class Reduction:
    """Rows as vectors of bounded z-scores, and then through any `step`.

    A missing value becomes the mean.
    """

    mean: np.ndarray
    scale: np.ndarray
    step: Linear | Damping | None = None

    def __call__(self, inputs: Inputs) -> np.ndarray:
        return np.concatenate([self._of_part(part) for part in in_batches(inputs, ROWS_AT_ONCE)])

    def then(self, last: Linear) -> "Reduction":
        """With one more step, which is folded into the one that it has."""
        return replace(self, step=self.step.then(last) if self.step else last)

    def graph(self) -> Graph:
        steps = """
            vectors = Flatten(x)
            centred = Sub(vectors, mean)
            scaled = Div(centred, scale)
            missing = IsNaN(scaled)
            filled = Where(missing, zero, scaled)
            y = Clip(filled, low, high)
        """
        bounds = {"zero": 0.0, "low": -MAX_DEVIATIONS, "high": MAX_DEVIATIONS}
        scaling = parse(steps, mean=self.mean, scale=self.scale, **bounds)
        return chain(scaled=scaling, stepped=self.step.graph()) if self.step else scaling

    def _of_part(self, rows: np.ndarray) -> np.ndarray:
        scaled = (_vectors(rows) - self.mean) / self.scale
        scaled[np.isnan(scaled)] = 0
        scaled.clip(-MAX_DEVIATIONS, MAX_DEVIATIONS, out=scaled)
        return self.step(scaled) if self.step else scaled


def fit_reduction(
    inputs: Inputs, echoes: np.ndarray | None, damping: float, variance: float | None
) -> Reduction:
    """`echoes` are as in `Examples`, and `variance` is the share of it that PCA keeps, if any."""
    reduction = _scaling(inputs)
    sample = Rows([inputs], np.arange(0, len(inputs), -(-len(inputs) // MAX_ROWS)))
    if damping and echoes is not None:
        step = _damping(reduction(echoes[1]) - reduction(echoes[0]), damping)
        # PCA sets the spread by itself.
        spread = 1.0 if variance else float(step(reduction(sample)).std()) or 1.0
        reduction = replace(reduction, step=replace(step, spread=spread))
    if variance:
        reduction = reduction.then(_principal_components(reduction(sample), variance))
    return reduction


def _vectors(rows: np.ndarray) -> np.ndarray:
    return np.asarray(rows, np.float32).reshape(len(rows), -1)


def _scaling(inputs: Inputs) -> Reduction:
    from sklearn.preprocessing import StandardScaler

    scaler = StandardScaler()
    with np.errstate(invalid="ignore"):  # A measure may be missing in every row.
        for part in in_batches(inputs, MAX_ROWS):
            scaler.partial_fit(_vectors(part))
    return Reduction(scaler.mean_.astype(np.float32), scaler.scale_.clip(1e-6).astype(np.float32))


def _damping(changes: np.ndarray, strength: float) -> Damping:
    """Shrink each direction by how far random channels move the rows along it.

    To a linear model, this is as if it had learned from very many such copies of every clip.
    """
    variances, directions = _directions(changes)
    return Damping(directions, directions.T * (1 - 1 / np.sqrt(1 + strength * variances))[:, None])


def _principal_components(rows: np.ndarray, share: float) -> Linear:
    """The leading components that explain this share of the variance, at a mean variance of 1."""
    centre = rows.mean(axis=0)
    variances, directions = _directions(rows - centre, MAX_COMPONENTS)
    count = int(np.searchsorted(variances.cumsum(), share * rows.var(axis=0).sum())) + 1
    weight = directions[:, :count] / (np.sqrt(variances[:count].mean()) or 1)
    return Linear(weight, -centre @ weight)


def _directions(rows: np.ndarray, most: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The rows' mean squares along their principal axes, largest first, and the axes as columns.

    They come from the smaller of the two products of `rows` with itself, far sooner than by an SVD.
    """
    from scipy.linalg import eigh

    wide = rows.shape[1] > len(rows)
    squares, axes = eigh(rows @ rows.T if wide else rows.T @ rows, driver="evd")
    kept = np.flatnonzero(squares >= NEGLIGIBLE * squares[-1])[::-1][:most]
    squares, axes = squares[kept], axes[:, kept]
    if wide:
        axes = rows.T @ (axes / np.sqrt(np.maximum(squares, 1e-30)))
    return squares / len(rows), axes

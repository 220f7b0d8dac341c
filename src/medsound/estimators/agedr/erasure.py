"""Closed-form removal of the attributes from every block but their own, after training.

Every step is fitted within the classes, so an attribute that goes with the disease does not take
the disease with it. None needs the attributes or the class of a new recording.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from medsound.estimators.training.parts import Affine, Part

MIN_CATEGORY_CLIPS, MIN_CELL_CLIPS = 20, 10
ROUNDS = 3  # matching one attribute's categories unsettles those of the others
SHRINKAGE = 10  # in clips: the covariance of a category this small is half corrected
FLOOR = 0.01  # of the common variance: no direction is stretched more than tenfold

Groups = list[np.ndarray]  # a mask of rows for each group


class GroupMaps(Part):
    """Recognises a latent's group, and takes its z-beta through that group's affine map."""

    def __init__(self, width: int, beta: int, groups: int) -> None:
        super().__init__()
        self.beta = beta
        self.recognise = Affine(width, groups)
        self.maps = nn.Buffer(torch.eye(beta).repeat(groups, 1, 1))
        self.shifts = nn.Buffer(torch.zeros(groups, beta))

    def forward(self, latent: Tensor) -> Tensor:
        beta, alpha = latent.tensor_split([self.beta], dim=1)
        chances = self.recognise(latent).softmax(dim=1)
        mapped = torch.einsum("nb,gbd->ngd", beta, self.maps) + self.shifts
        return torch.cat([(chances[..., None] * mapped).sum(dim=1), alpha], dim=1)


def fit_erasure(
    latent: np.ndarray,
    blocks: list[slice],
    attributes: np.ndarray,
    categories: list[int | None],
    labels: np.ndarray,
) -> list[Part]:
    """The parts to put after the encoder. `blocks` holds z-beta's and then each attribute's."""
    parts: list[Part] = []
    width = latent.shape[1]
    for number, target in enumerate(blocks):
        others = [n for n in range(len(categories)) if n != number - 1]
        if not others:
            continue
        # An attribute's own block keeps its categories, as z-beta keeps the classes.
        own = attributes[:, number - 1] if number and categories[number - 1] else 0 * labels
        kept = np.unique([labels, np.nan_to_num(own, nan=-1)], axis=1, return_inverse=True)[1]
        # The columns are rolled until the block comes first, where the steps expect it.
        roll = np.roll(np.eye(width), -target.start, axis=0)
        rolled = [_rolled(block, target.start, width) for block in blocks]
        steps = _erase_from_first(
            np.roll(latent, -target.start, axis=1),
            [rolled[number], *(rolled[n + 1] for n in others)],
            attributes[:, others],
            [categories[n] for n in others],
            kept.ravel(),
        )
        there, back = (Affine.of(matrix, np.zeros(width)) for matrix in (roll, roll.T))
        for part in [there, *steps, back] if number and steps else steps:
            parts.append(part)
            latent = part(torch.from_numpy(latent)).numpy()
    return parts


def _rolled(block: slice, by: int, width: int) -> slice:
    start = (block.start - by) % width
    return slice(start, start + block.stop - block.start)


def _erase_from_first(
    latent: np.ndarray,
    blocks: list[slice],
    attributes: np.ndarray,
    categories: list[int | None],
    labels: np.ndarray,
) -> list[Part]:
    """Remove these attributes from the first block, which the steps call `beta`."""
    beta, *own_blocks = blocks
    concepts, factors, groups = [], [labels], []
    for block, values, count in zip(own_blocks, attributes.T, categories, strict=True):
        if count is None:
            concepts.append(values)
        elif len(found := _groups(values[:, None], MIN_CATEGORY_CLIPS)) > 1:
            concepts += [np.where(np.any(found, axis=0), rows, np.nan) for rows in found[1:]]
            factors.append(values)
            groups.append((block, found))
    cells = _groups(np.column_stack(factors), MIN_CELL_CLIPS)

    steps: list[Callable[..., Part]]
    steps = [partial(_match_categories, block=block, groups=found) for block, found in groups]
    steps += [partial(_centre_cells, cells=cells)] if groups and len(cells) > 1 else []
    steps = steps * (ROUNDS if len(groups) > 1 else 1)
    steps += [partial(_project_out, concepts=np.column_stack(concepts))] if concepts else []
    parts = []
    for step in steps:
        parts.append(step(latent, beta, labels=labels))
        latent = parts[-1](torch.from_numpy(latent)).numpy()
    return parts


def _match_categories(
    latent: np.ndarray, beta: slice, block: slice, groups: Groups, labels: np.ndarray
) -> GroupMaps:
    """Give every category the same mean and covariance. Its own block tells which one it is."""
    residual = _within_classes(latent[:, beta], labels)
    common, centre = _covariance(residual, groups), latent[:, beta].mean(axis=0)
    whiten, unwhiten = _power(common, -0.5), _power(common, 0.5)
    maps, shifts = [], []
    for rows in groups:
        own = _covariance(residual @ whiten, [rows]) + FLOOR * np.eye(beta.stop)
        trust = rows.sum() / (rows.sum() + SHRINKAGE)
        maps.append(whiten @ _power(own, -trust / 2) @ unwhiten)
        shifts.append(centre - (centre + residual[rows].mean(axis=0)) @ maps[-1])
    return _recognising(latent, beta, block, groups).holding(maps=maps, shifts=shifts)


def _centre_cells(latent: np.ndarray, beta: slice, cells: Groups, labels: np.ndarray) -> GroupMaps:
    """Remove interactions: each combination of a class and categories gets its class's mean."""
    covered = np.where(np.any(cells, axis=0)[:, None], latent[:, beta], np.nan)
    residual = _within_classes(covered, labels)
    shifts = [-residual[rows].mean(axis=0) for rows in cells]
    return _recognising(latent, beta, slice(None), cells).holding(shifts=shifts)


def _project_out(
    latent: np.ndarray, beta: slice, concepts: np.ndarray, labels: np.ndarray
) -> Affine:
    """LEACE (Belrose et al., 2023): the least change that decorrelates z-beta from `concepts`."""
    residual = _within_classes(latent[:, beta], labels)
    covariance = _covariance(residual, [np.full(len(latent), True)])
    cross = _power(covariance, -0.5) @ residual.T @ np.nan_to_num(_within_classes(concepts, labels))
    # The strongest directions only, so that many attributes cannot empty z-beta.
    directions, strengths, _ = np.linalg.svd(cross, full_matrices=False)
    directions = directions[:, strengths > 1e-6 * strengths.max()][:, : beta.stop // 2]
    removed = _power(covariance, 0.5) @ directions @ directions.T @ _power(covariance, -0.5)
    weight, bias = np.eye(latent.shape[1]), np.zeros(latent.shape[1])
    weight[beta, beta] -= removed
    bias[beta] = removed @ latent[:, beta].mean(axis=0)
    return Affine.of(weight, bias)


def _recognising(latent: np.ndarray, beta: slice, columns: slice, groups: Groups) -> GroupMaps:
    """Maps that do nothing yet, behind a linear discriminant on `columns`."""
    means = np.array([latent[rows, columns].mean(axis=0) for rows in groups])
    weight = np.zeros((len(groups), latent.shape[1]))
    # What all groups share would only make the logits large, and float32 would lose the rest.
    centre = means.mean(axis=0)
    weight[:, columns] = (means - centre) @ _power(_covariance(latent[:, columns], groups), -1)
    midpoints = (weight[:, columns] * (means + centre)).sum(axis=1) / 2
    bias = np.log([rows.sum() for rows in groups]) - midpoints
    part = GroupMaps(latent.shape[1], beta.stop, len(groups))
    part.recognise.holding(weight=weight, bias=bias)
    return part


def _groups(codes: np.ndarray, smallest: int) -> Groups:
    """The rows of each combination of (n, k) codes that is complete and common enough."""
    found, counts = np.unique(codes[~np.isnan(codes).any(axis=1)], axis=0, return_counts=True)
    return [(codes == combination).all(axis=1) for combination in found[counts >= smallest]]


def _within_classes(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(n, k) values less the mean of their class; NaN stays NaN."""
    result = values.astype(float)
    for label in np.unique(labels):
        own = result[labels == label]
        result[labels == label] -= np.nansum(own, axis=0) / np.maximum((~np.isnan(own)).sum(0), 1)
    return result


def _covariance(values: np.ndarray, groups: Groups) -> np.ndarray:
    """Pooled within the groups, and kept invertible."""
    centred = np.concatenate([values[rows] - values[rows].mean(axis=0) for rows in groups])
    covariance = centred.T @ centred / len(centred)
    return covariance + (1e-4 * covariance.diagonal().mean() + 1e-12) * np.eye(len(covariance))


def _power(symmetric: np.ndarray, exponent: float) -> np.ndarray:
    values, vectors = np.linalg.eigh(symmetric)
    return vectors * values**exponent @ vectors.T

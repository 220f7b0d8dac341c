"""Closed-form removal of the attributes from z-beta, after training.

Both steps are fitted within each class, so an attribute that goes with the disease does not take
the disease with it. Neither needs the attribute or the class of a new recording.
"""

import numpy as np
import torch
from torch import Tensor, nn

from medsound.models.parts import Affine, Part

SHRINKAGE = 20  # in clips: the pull of a category's covariance towards the common one
MIN_CATEGORY_CLIPS = 20


class MatchCategories(Part):
    """Gives z-beta the same mean and covariance in each category, which its block tells."""

    def __init__(self, width: int, beta: int, categories: int) -> None:
        super().__init__(width=width, beta=beta, categories=categories)
        self.recognise = Affine(width, categories)
        self.maps = nn.Buffer(torch.zeros(categories, beta, beta))
        self.shifts = nn.Buffer(torch.zeros(categories, beta))

    def forward(self, latent: Tensor) -> Tensor:
        beta, alpha = latent.tensor_split([self.config["beta"]], dim=1)
        chances = self.recognise(latent).softmax(dim=1)
        mapped = torch.einsum("nb,cbd->ncd", beta, self.maps) + self.shifts
        return torch.cat([(chances[..., None] * mapped).sum(dim=1), alpha], dim=1)


def fit_erasure(
    latent: np.ndarray,
    blocks: list[slice],
    attributes: np.ndarray,
    categories: list[int | None],
    labels: np.ndarray,
) -> list[Part]:
    """The parts to put after the encoder. `blocks` holds z-beta's and then each attribute's."""
    beta, *own_blocks = blocks
    parts: list[Part] = []
    concepts = []
    for block, values, count in zip(own_blocks, attributes.T, categories, strict=True):
        if count is None:
            concepts.append(values)
        elif len(members := _large_categories(values)) > 1:
            parts.append(match_categories(latent, beta, block, members, labels))
            latent = parts[-1](torch.from_numpy(latent)).numpy()
            known = np.any(members, axis=0)
            concepts += [np.where(known, rows, np.nan) for rows in members[1:]]
    if concepts:
        parts.append(project_out(latent, beta, np.column_stack(concepts), labels))
    return parts


def match_categories(
    latent: np.ndarray, beta: slice, block: slice, members: list[np.ndarray], labels: np.ndarray
) -> MatchCategories:
    """Transport each category's Gaussian to the common one. `members` masks each one's rows."""
    residual = within_classes(latent[:, beta], labels)
    common = _covariance(residual, members)
    centre = latent[:, beta].mean(axis=0)
    maps, shifts = [], []
    for rows in members:
        share = rows.sum() / (rows.sum() + SHRINKAGE)
        own = share * _covariance(residual, [rows]) + (1 - share) * common
        root, inverse_root = _power(own, 0.5), _power(own, -0.5)
        maps.append(inverse_root @ _power(root @ common @ root, 0.5) @ inverse_root)
        shifts.append(centre - (centre + residual[rows].mean(axis=0)) @ maps[-1])

    # Linear discriminant analysis on the attribute's own block.
    means = np.array([latent[rows, block].mean(axis=0) for rows in members])
    weight = np.zeros((len(members), latent.shape[1]))
    weight[:, block] = means @ _power(_covariance(latent[:, block], members), -1)
    bias = np.log([rows.sum() for rows in members]) - (weight[:, block] * means).sum(axis=1) / 2
    part = MatchCategories(latent.shape[1], beta.stop, len(members))
    part.recognise.holding(weight=weight, bias=bias)
    return part.holding(maps=maps, shifts=shifts)


def project_out(
    latent: np.ndarray, beta: slice, concepts: np.ndarray, labels: np.ndarray
) -> Affine:
    """LEACE (Belrose et al., 2023): the least change that leaves z-beta uncorrelated with each of
    the (n, k) `concepts`. NaN marks a missing value."""
    residual = within_classes(latent[:, beta], labels)
    covariance = _covariance(residual, [slice(None)])
    cross = _power(covariance, -0.5) @ residual.T @ np.nan_to_num(within_classes(concepts, labels))
    # The strongest directions only, so that many attributes cannot empty z-beta.
    directions, strengths, _ = np.linalg.svd(cross, full_matrices=False)
    directions = directions[:, strengths > 1e-6 * strengths.max()][:, : beta.stop // 2]
    projector = directions @ directions.T
    removed = _power(covariance, 0.5) @ projector @ _power(covariance, -0.5)
    weight, bias = np.eye(latent.shape[1]), np.zeros(latent.shape[1])
    weight[beta, beta] -= removed
    bias[beta] = removed @ latent[:, beta].mean(axis=0)
    return Affine.of(weight, bias)


def within_classes(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(n, k) values less the mean of their class; NaN stays NaN."""
    result = values.astype(float)
    for label in np.unique(labels):
        own = result[labels == label]
        result[labels == label] -= np.nansum(own, axis=0) / np.maximum((~np.isnan(own)).sum(0), 1)
    return result


def _large_categories(codes: np.ndarray) -> list[np.ndarray]:
    values, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
    return [codes == value for value in values[counts >= MIN_CATEGORY_CLIPS]]


def _covariance(values: np.ndarray, groups: list) -> np.ndarray:
    """Pooled within the groups of rows, and kept invertible."""
    centred = np.concatenate([values[rows] - values[rows].mean(axis=0) for rows in groups])
    covariance = centred.T @ centred / len(centred)
    return covariance + (1e-4 * covariance.diagonal().mean() + 1e-12) * np.eye(len(covariance))


def _power(symmetric: np.ndarray, exponent: float) -> np.ndarray:
    values, vectors = np.linalg.eigh(symmetric)
    return vectors * values**exponent @ vectors.T

"""How much each member of an ensemble, and each kind of sound, counts towards a person's margin.

A fit learns that from the subjects whom it held out of its own training, and never from its test.
"""

from typing import NamedTuple

import numpy as np

from medsound.corpus.cohort import Cohort
from medsound.protocol.targets import against_the_rest
from medsound.rows import mean_by_owner

# A *separation* is the distance between a class and the rest, in standard deviations. Few people
# say little of it, so a member's is drawn to a usual value, and a sound's to the member's.
USUAL_SEPARATION, MEMBERS_VARY, SOUNDS_VARY = 0.8, 0.4, 0.15
LEAST_SEPARATION = 0.05


class Weighing(NamedTuple):
    """How one member's margins are shifted and scaled in one fit.

    There is a row for each kind of sound, and a last one for a recording of no known kind.
    """

    offsets: np.ndarray
    factors: np.ndarray

    def apply(self, margins: np.ndarray, sounds: np.ndarray) -> np.ndarray:
        """`sounds` are row numbers, so -1 is any sound."""
        return (margins - self.offsets[sounds]) * self.factors[sounds]


class _Contrast(NamedTuple):
    """How people's margins differ between each class and the rest."""

    middle: np.ndarray
    spread: np.ndarray
    separation: np.ndarray
    variance: np.ndarray  # of the separation

    def shrunk(self, value: np.ndarray, usual: np.ndarray | float, varies: float) -> np.ndarray:
        """The `value`, drawn the further towards `usual` the fewer people it rests on."""
        return usual + (value - usual) * varies / (varies + self.variance)


def weigh(
    cohort: Cohort, units: np.ndarray, margins: np.ndarray, sounds: np.ndarray, *, fused: bool
) -> Weighing:
    """Learn a member's weighing from the `margins` of the `units` that its fit held out.

    A model that is not `fused` with others keeps its scale.
    """
    shape = (sounds.max() + 2, margins.shape[1])
    offsets, factors = np.zeros(shape), np.ones(shape)
    if not fused and sounds.max() < 0:
        return Weighing(offsets, factors)
    margins = _within_sites(cohort, units, margins)
    overall = _contrast(cohort, units, margins)
    usual = overall.shrunk(overall.separation, USUAL_SEPARATION, MEMBERS_VARY)
    usual = usual.clip(LEAST_SEPARATION)
    for sound in range(sounds.max() + 1):
        own = _contrast(cohort, units[sounds[units] == sound], margins)
        offsets[sound] = own.shrunk(own.middle - overall.middle, 0, 1)
        factors[sound] = own.shrunk(own.separation, usual, SOUNDS_VARY).clip(LEAST_SEPARATION)
    if len(factors) > 1:
        factors[:-1] /= factors[:-1].mean(axis=0)
    # The square favours the better member, as is right for members that hear much the same.
    return Weighing(offsets, factors * usual**2 / overall.spread if fused else factors)


def _within_sites(cohort: Cohort, units: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """The margins less each site's offset, so that a member earns nothing by knowing the site."""
    labels, sites = cohort.labels[units], cohort.training_sites
    if not len(units) or not np.ptp(sites[units]):
        return margins
    by_site = sites[units, None] == np.arange(sites.max() + 1)
    design = np.hstack([by_site, labels[:, None] == np.unique(labels)]).astype(float)
    # The slight penalty leaves to the classes whatever the sites cannot be told from.
    penalty = np.diag([1.0] * by_site.shape[1] + [0.0] * len(np.unique(labels)))
    effects = np.linalg.solve(design.T @ design + penalty, design.T @ margins[units])
    return margins - effects[sites]


def _contrast(cohort: Cohort, units: np.ndarray, margins: np.ndarray) -> _Contrast:
    classes = len(cohort.classes)
    keys = (cohort.subjects * classes + cohort.labels)[units]
    people, owners = np.unique(keys, return_inverse=True)
    means = mean_by_owner(margins[units], owners, len(people))
    truths = against_the_rest(people % classes, classes)
    sizes = np.array([truths.sum(axis=0), (~truths).sum(axis=0)]).clip(1e-9)
    ill, well = np.array([(means * truths).sum(axis=0), (means * ~truths).sum(axis=0)]) / sizes
    squares = np.square(means - np.where(truths, ill, well)).sum(axis=0)
    spread = np.sqrt((squares + 1) / (max(len(people) - 2, 0) + 2))
    return _Contrast((ill + well) / 2, spread, (ill - well) / spread, (1 / sizes).sum(axis=0))

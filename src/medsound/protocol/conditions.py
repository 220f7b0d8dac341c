"""Groups of recordings that were made alike, for a study that does not name its sites."""

from pathlib import PurePath

import numpy as np
import pandas as pd

from medsound.channel.parts import deaf_parts
from medsound.config.catalogue import CHANNEL_GROUP
from medsound.corpus.cohort import Cohort
from medsound.corpus.privacy import common_levels
from medsound.corpus.variable import Variable

SUBJECTS_IN_A_CLUSTER, MOST_CLUSTERS, CLUSTERED_ROWS = 25, 8, 5000
IN_COMMON_FOLDERS = 0.8  # Folders that hold fewer of the recordings are people's, and not places'.
OTHERS = "smaller groups"


def find_conditions(cohort: Cohort) -> dict[str, Variable]:
    """Each unit's group, by its channel, by folder and by rate. No label is used."""
    rates = cohort.quality["sample_rate"].astype(float) / 1000
    found = {
        "channel": cohort.units[CHANNEL_GROUP].to_numpy(dtype=str),
        "folder": _folders(cohort),
        "sample rate": rates.map("{:g} kHz".format).to_numpy(dtype=str),
    }
    return {name: Variable(groups) for name, groups in found.items() if len(set(groups)) > 1}


def count_groups(cohort: Cohort, groups: Variable) -> dict[str, list[int]]:
    """The subjects of each class in each group."""
    common = common_levels(groups.values, cohort.subjects)
    names = np.where(np.isin(groups.values, common), groups.values, OTHERS)
    counts = pd.Series(cohort.subjects).groupby([names, cohort.labels]).nunique()
    table = counts.unstack(fill_value=0)
    return {name: table.loc[name].tolist() for name in [*common, OTHERS] if name in table.index}


def channel_groups(measures: np.ndarray, method: str, subjects: int) -> np.ndarray:
    """By k-means on the deaf parts of each row of `measure_channel`, numbered from the largest."""
    from scipy.cluster import vq

    columns = [n for part in deaf_parts(measures, method).values() for n in part]
    scaled = [Variable(measures[:, n].astype(float)).standardised(slice(None)) for n in columns]
    points = np.nan_to_num(np.column_stack([np.zeros(len(measures)), *scaled])).clip(-4, 4)
    sample = points[:: 1 + len(points) // CLUSTERED_ROWS]
    count = min(max(subjects // SUBJECTS_IN_A_CLUSTER, 2), MOST_CLUSTERS, len(sample))
    found = vq.vq(points, vq.kmeans(sample, count, iter=5, seed=0)[0])[0]
    ranks = np.argsort(np.argsort(-np.bincount(found), kind="stable"))
    return np.array([f"group {rank + 1}" for rank in ranks[found]])


def _folders(cohort: Cohort) -> np.ndarray:
    """The deepest folders that many people share, unless they only sort the files by class."""
    parents = pd.DataFrame(
        [dict(enumerate(PurePath(f).parent.parts)) for f in cohort.units["file"]]
    )
    names = found = np.full(len(parents), "")
    for _, level in parents.fillna("").items():
        if level.nunique() == 1 or _names_the_class(level, cohort.labels):
            continue
        names = np.char.add(np.char.add(names, level.to_numpy(dtype=str)), "/")
        if np.isin(names, common_levels(names, cohort.subjects)).mean() < IN_COMMON_FOLDERS:
            break
        found = names
    return found


def _names_the_class(folders: pd.Series, labels: np.ndarray) -> bool:
    return bool((folders.groupby(labels).nunique() == 1).all())

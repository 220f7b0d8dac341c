"""What is known of each unit besides its sound: covariates, attributes and file properties."""

import numpy as np

from medsound.config.schema import Attribute
from medsound.corpus.cohort import Cohort
from medsound.corpus.columns import ATTRIBUTE_KINDS
from medsound.corpus.values import column_key
from medsound.corpus.variable import Variable

FILE_PROPERTIES = ["sample rate", "recording length"]


def read_covariates(cohort: Cohort, names: list[str]) -> dict[str, Variable]:
    """The columns in `names`, and those of the site and the sound, with a value for each unit."""
    found = {name: cohort.variable(name, "data.covariates") for name in names}
    spelled = {column_key(name): name for name in names}
    for role, name in cohort.roles.items():
        found[spelled.get(name, name)] = Variable(cohort.sites if role == "site" else cohort.sounds)
    return found


def covariates_of_people(cohort: Cohort, names: list[str]) -> dict[str, Variable]:
    """Without the column of sounds, since one person may have recordings of every kind."""
    found, sound = read_covariates(cohort, names), cohort.roles.get("sound")
    return {name: variable for name, variable in found.items() if column_key(name) != sound}


def read_attributes(cohort: Cohort, attributes: dict[str, Attribute]) -> dict[str, Variable]:
    return {
        name: cohort.variable(
            attribute.column, f"train.attributes.{name}", ATTRIBUTE_KINDS[attribute.kind]
        )
        for name, attribute in attributes.items()
    }


def file_properties(cohort: Cohort) -> dict[str, Variable]:
    rates = Variable(cohort.quality["sample_rate"].to_numpy(dtype=str))
    lengths = Variable(np.log(cohort.quality["duration_s"].to_numpy(dtype=float)))
    return dict(zip(FILE_PROPERTIES, (rates, lengths), strict=True))

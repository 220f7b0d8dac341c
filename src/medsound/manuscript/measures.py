"""measures.csv, with a row for each recording in the study, and the dictionary of its columns."""

import re
import unicodedata

import pandas as pd

from medsound.config import paths
from medsound.corpus.cohort import Cohort
from medsound.corpus.covariates import read_covariates
from medsound.features.named import MEASURES, VOICE, Measure
from medsound.tables import read_csv

IDENTITY = {
    "recording": Measure("Recording", "", "Its name in the study."),
    "subject": Measure("Subject", "", "Its person. Those who share audio are one."),
    "label": Measure("Class", "", "Its label."),
}
# The words that SPSS or R keeps for itself.
RESERVED = (
    "all and by eq ge gt le lt ne not or to with "
    "break else false for function if in inf na nan next null repeat true while"
)
LONGEST_NAME = 56  # SPSS takes 64 bytes, and a number may be added.


def measures_tables(cohort: Cohort, covariates: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    table, columns = cohort.units[list(IDENTITY)].copy(), dict(IDENTITY)
    for name, variable in read_covariates(cohort, covariates).items():
        legal = legal_name(name, [*columns, *MEASURES])
        table[legal] = variable.values
        columns[legal] = Measure(name, "", "A column of the study's table.")
    table = table.drop_duplicates("recording")
    table = table.merge(read_csv(paths.MEASURES / "measures.csv"), on="recording")
    described = pd.DataFrame([(name, *m) for name, m in (columns | MEASURES).items()])
    described.columns = pd.Index(["column", *Measure._fields])
    if table[list(VOICE)].eq("").all(axis=None):
        described.loc[described["column"].isin(VOICE), "meaning"] += " It needs the voice extra."
    return table, described.assign(recordings=table.replace("", None).count().to_numpy())


def legal_name(name: str, taken: list[str]) -> str:
    """A column's name as R and SPSS both take it, and unlike all that are `taken`."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    stem = "_".join(re.findall("[a-z0-9]+", plain))
    if not stem[:1].isalpha() or stem in RESERVED.split():
        stem = f"x_{stem}"
    stem = stem[:LONGEST_NAME].rstrip("_")
    names = [stem, *(f"{stem}_{number}" for number in range(2, len(taken) + 3))]
    return next(each for each in names if each not in taken)

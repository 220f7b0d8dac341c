"""The manuscript's tables, each for a document and as a CSV file."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from medsound.config.catalogue import CONTROLS
from medsound.config.schema import Params
from medsound.corpus.cohort import Cohort
from medsound.report import tripod
from medsound.report.cohort_table import COHORT_NOTE, Row, cohort_rows
from medsound.report.conclusion import CHECKS
from medsound.report.stored import ordered_models
from medsound.report.wording import ENDS, Figures, fixed

RESULTS = {
    "auc": "AUC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "brier": "Brier score",
}
SITE_RESULTS = {key: RESULTS[key] for key in ("auc", "sensitivity", "specificity")}
STRICTER = {
    "matched_auc": "Matched pairs",
    "remaining_auc": "Alike in channel and covariates",
    "within_site_auc": "Within sites",
    "unseen_site_auc": "At unseen sites",
}


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[Row]
    note: str = ""
    numbers: pd.DataFrame | None = None  # the plain numbers behind its cells, if they are estimates

    def frame(self) -> pd.DataFrame:
        """For the CSV file, where an estimate is three columns of plain numbers."""
        if self.numbers is not None:
            return self.numbers
        return pd.DataFrame([[row.name, *row.cells] for row in self.rows], columns=self.header)


def tables(params: Params, cohort: Cohort, metrics: dict[str, Any]) -> dict[str, Table]:
    """Every table, under the name of its file and in the order of the document."""
    primary, people = params.evaluate.primary, cohort.people
    found = {
        "cohort": Table(
            "The cohort",
            ["Characteristic", *cohort.classes, "All"],
            cohort_rows(cohort, params.data.covariates),
            COHORT_NOTE.format(people=people),
        ),
        "results": _results(metrics, primary, cohort),
        "audit": _audit(metrics, primary),
        "checks": Table(
            "The checks behind the verdict",
            ["Check of the primary model", "Result"],
            [
                Row(CHECKS[name][0], [result])
                for name, result in metrics["verdict"]["checks"].items()
            ],
        ),
    }
    if classes := metrics["classes"][primary].get("classes"):
        title = "The primary model for each class against the rest"
        found["classes"] = _of_estimates(title, "Class", {"": classes}, SITE_RESULTS)
    if metrics["sites"].get(primary):
        ways = {"within": "Site seen in training", "unseen": "Site unseen"}
        sections = {name: site_rows(metrics, primary, people, way) for way, name in ways.items()}
        note = f"Sites of ten or more {people} are named. All have the one threshold."
        found["sites"] = _of_estimates(
            "The primary model at each site", "Site", sections, SITE_RESULTS, note
        )
    checklist = [Row(item, texts) for item, *texts in tripod.items(params)]
    return found | {"tripod": Table("TRIPOD+AI checklist", tripod.HEADER, checklist)}


def estimate(figures: Figures, name: str) -> str:
    if name not in figures:
        return "\u2013"
    return "{} ({} to {})".format(*(fixed(figures[name + end]) for end in ENDS))


def model_rows(results: Figures, primary: str) -> dict[str, Figures]:
    sections: dict[str, Figures] = {"Models": {}, "Controls": {}}
    for name in ordered_models(results, primary):
        sections["Controls" if name in CONTROLS else "Models"][name] = results[name]
    return sections


def stricter_rows(figures: Figures, *, sites: bool) -> Figures:
    return {
        title: _as_auc(figures, name)
        for name, title in STRICTER.items()
        if name in figures and (sites or "site" not in name)
    }


def site_rows(
    metrics: dict[str, Any], primary: str, people: str, way: str, most: int | None = None
) -> Figures:
    """The `most` largest sites in the order of their names, and then the mean of all."""
    sites = {name: row for name, row in metrics["sites"].get(primary, {}).items() if way in row}
    largest = sorted(sites, key=lambda name: -sites[name][people])[:most]
    rows = {f"{n} (n = {row[people]:,})": row[way] for n, row in sites.items() if n in largest}
    mean = _as_auc(metrics["classification"][primary], f"{way}_site_auc")
    return rows | ({"Mean of all sites": mean} if mean else {})


def _as_auc(figures: Figures, name: str) -> Figures:
    return {f"auc{end}": figures[name + end] for end in ENDS if name in figures}


def _results(metrics: dict[str, Any], primary: str, cohort: Cohort) -> Table:
    results = metrics["classification"]
    note = f"Estimates with 95% intervals. The primary model is {primary}."
    if prevalence := results[primary].get("prevalence"):
        note += f" Predictive values (PPV, NPV) are at a prevalence of {100 * prevalence:.3g}%."
    if len(cohort.classes) > 2:
        note += " AUC, sensitivity and specificity are means of each class against the rest."
    who = "segments" if cohort.leaky else cohort.people
    sections = model_rows(results, primary)
    return _of_estimates(f"Results on held-out {who}", "Model", sections, RESULTS, note)


def _audit(metrics: dict[str, Any], primary: str) -> Table:
    sections = {
        f"Control: {name}": {
            part: row
            for kind in ("whole", "subsets", "parts")
            for part, row in control.get(kind, {}).items()
        }
        for name, control in metrics["audit"]["controls"].items()
    }
    sections["Primary model"] = stricter_rows(metrics["classification"][primary], sites=True)
    note = (
        "Estimates with 95% intervals. A control's first row has all of its inputs, and the others "
        "have a part of them. Here the controls' scores are compared within each fold."
    )
    columns = {"auc": "AUC", "behind": "Primary model minus this"}
    return _of_estimates("The audit for confounding", "Input", sections, columns, note)


def _of_estimates(
    title: str, subject: str, sections: dict[str, Figures], columns: dict[str, str], note: str = ""
) -> Table:
    """`sections` has the figures of each row, under headings. An empty column is left out."""
    listed = [(head, *row) for head, rows in sections.items() for row in rows.items()]
    columns = {key: name for key, name in columns.items() if any(key in row for *_, row in listed)}
    rows = []
    for heading, section in sections.items():
        rows += [Row(heading, [""] * len(columns))] if heading and section else []
        rows += [
            Row(name, [estimate(figures, key) for key in columns], indented=bool(heading))
            for name, figures in section.items()
        ]
    keys = [key + end for key in columns for end in ENDS]
    numbers = pd.DataFrame(
        [[head, name, *(row.get(key, "") for key in keys)] for head, name, row in listed],
        columns=["group", subject.lower(), *keys],
    )
    return Table(title, [subject, *columns.values()], rows, note, numbers)

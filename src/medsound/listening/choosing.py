"""Which recordings the page shows, and under which heading."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from medsound.evaluation.stored_scores import scores_in

MISTAKES_OF_EACH_LABEL = 10
# Only so many rows of a list are decoded for a spectrogram, so that a large study stays quick.
DRAWN, DRAWN_IF_THE_TABLE_DECIDED = 200, 5


class Row(NamedTuple):
    recordings: list[str]  # shown side by side
    remark: str


class Section(NamedTuple):
    heading: str  # which it may share with others
    title: str
    rows: list[Row]
    drawn: int = DRAWN


def mistakes(predictions: pd.DataFrame, classes: list[str]) -> Section:
    """The wrong predictions in which one model gave the true label the lowest probability."""
    wrong = predictions[predictions["label"] != predictions["prediction"]]
    scores = scores_in(wrong, classes)
    if len(classes) == 2:
        scores = np.hstack([1 - scores, scores])
    chances = scores[np.arange(len(wrong)), pd.Index(classes).get_indexer(wrong["label"])]
    worst = wrong.assign(chance=chances).sort_values(["chance", "recording"])
    worst = worst.drop_duplicates("recording").groupby("label").head(MISTAKES_OF_EACH_LABEL)
    rows = [
        Row([name], f"Predicted {predicted}. The model gave its label a chance of {chance:.1%}.")
        for name, predicted, chance in worst[["recording", "prediction", "chance"]].to_numpy()
    ]
    return Section("Mistakes", "The most confident mistakes", rows)


def near_copies(pairs: pd.DataFrame) -> Section:
    """The least alike come first, since those are the ones to doubt."""
    pairs = pairs.astype({"offset": float, "similarity": float})
    pairs = pairs.sort_values("similarity", kind="stable")
    rows = [
        Row(
            [first, second],
            f"Similarity {similarity:.2f}. The second starts at {offset:.2f} s of the first.",
        )
        for first, second, offset, similarity in pairs[
            ["recording", "other", "offset", "similarity"]
        ].to_numpy()
    ]
    return Section("Near copies", "Pairs that share their sound", rows)


def exclusions(excluded: pd.DataFrame, decoded: set[str]) -> list[Section]:
    """A section for each reason. Those that rest on the `decoded` recordings' sound come first."""
    sections = []
    for reason, own in excluded.groupby("reason"):
        names, details = own["recording"].tolist(), own["detail"].tolist()
        rows = [
            Row([name], f"{reason}: {detail}" if detail else str(reason))
            for name, detail in zip(names, details, strict=True)
        ]
        drawn = DRAWN if names[0] in decoded else DRAWN_IF_THE_TABLE_DECIDED
        sections.append(Section("Exclusions", str(reason), rows, drawn))
    return sorted(sections, key=lambda section: (-section.drawn, -len(section.rows)))

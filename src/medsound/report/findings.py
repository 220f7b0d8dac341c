"""What the metrics say of the primary model, in plain sentences."""

import math
from collections.abc import Iterator

from medsound.config.catalogue import COVARIATES, GIVEN
from medsound.corpus.copies import CONFLICT
from medsound.evaluation.verdict import FAILED, beats_chance
from medsound.report import confounding
from medsound.report.wording import Figures, Finding, Named, interval, listing, people_in, quoted

FEW_SUBJECTS = 100
UNEQUAL_LEVEL = 0.03  # for all covariates together
UNEQUAL_SHARE, UNEQUAL_ERRORS = 0.02, 2.6  # the least gap between two classes' exclusions


def caveats(marks: Figures, has_subjects: bool) -> Iterator[Named]:
    """What a reader must know before any figure."""
    if marks["synthetic"]:
        yield (
            "synthetic",
            Finding("caveat", "The data are synthetic.", "Nothing here is about a real disease."),
        )
    if marks["leaky"]:
        yield (
            "split_by_segment",
            Finding(
                "caveat",
                "This study is split by segment, which leaks.",
                "Segments of one recording are both trained and tested on, so every figure is "
                "inflated and says nothing about new people.",
            ),
        )
    elif not has_subjects:
        yield (
            "split_by_recording",
            Finding(
                "caveat",
                "There are no subject ids, so the study is split by recording.",
                "The params state that every recording is of a different person. If anyone gave "
                "several, the figures are too high.",
            ),
        )


def findings(metrics: dict[str, Figures], primary: str, checks: dict[str, str]) -> Iterator[Named]:
    figures = metrics["classification"][primary]
    yield "beats_chance", _headline(primary, figures, checks)
    if count := figures.get("divided_subjects"):
        headline = f"The given folds divide {count:,} subjects, which leaks."
        detail = "Recordings that share audio count as one subject. Train again, split by subject."
        yield "divided_subjects", Finding("caveat", headline, detail)
    if checks["both_classes"] == FAILED:
        yield "one_sided", _one_sided(figures)
    yield from _confused(metrics.get("classes", {}).get(primary, {}).get("pairs", []))
    yield from confounding.findings(
        metrics["audit"], figures, metrics["classification"][COVARIATES], checks
    )
    yield from _gaps(metrics["subgroups"][primary])
    yield from _unequal_exclusions(metrics.get("segment", {}))
    yield from _copies(metrics.get("split", {}))


def _headline(primary: str, figures: Figures, checks: dict[str, str]) -> Finding:
    who = people_in(figures)
    source = f", who gave {figures['recordings']:,} recordings" if who == "subjects" else ""
    detail = f"Its AUC is {interval(figures, 'auc')} on {figures[who]:,} held-out {who}{source}."
    if figures[who] < FEW_SUBJECTS:
        detail += f" With so few {who}, another sample may give quite another result."
    model = f"The primary model, {primary},"
    if figures["auc_high"] < 0.5:
        detail += " What it learns in some folds is reversed in others, as when they are sites."
        if primary == GIVEN:
            detail += " Or its scores fall, and do not rise, with the positive class."
        return Finding("warning", f"{model} is worse than chance.", detail)
    if not beats_chance(figures, "auc"):
        return Finding("warning", f"{model} is not shown to be better than chance.", detail)
    tone = "neutral" if FAILED in checks.values() else "good"
    return Finding(tone, f"{model} tells the classes apart better than chance.", detail)


def _one_sided(figures: Figures) -> Finding:
    return Finding(
        "warning",
        "The primary model gives nearly everyone the same answer, in some or all of the study.",
        f"For {figures['one_sided_share']:.0%} of the {people_in(figures)}, nine in ten of their "
        "site, their fold or the whole study get one decision, whatever their class. Overall, its "
        f"sensitivity is {figures['sensitivity']:.2f} and its specificity "
        f"{figures['specificity']:.2f}.",
    )


def _confused(pairs: list[Figures]) -> Iterator[Named]:
    """A mean over classes can hide two that are not told apart."""
    for pair in pairs:
        if "auc" in pair and not beats_chance(pair, "auc"):
            headline = (
                f"{listing(list(map(quoted, pair['classes'])))} are not shown to be told apart."
            )
            detail = f"Between these two classes the AUC is {interval(pair, 'auc')}."
            yield f"confused:{'|'.join(pair['classes'])}", Finding("warning", headline, detail)


def _gaps(subgroups: Figures) -> Iterator[Named]:
    gaps = {
        name: found["gaps"]["auc"] for name, found in subgroups.items() if "auc" in found["gaps"]
    }
    for name, gap in gaps.items():
        if gap["p"] * len(gaps) <= UNEQUAL_LEVEL:
            headline = f"The primary model may not work equally well across {name}."
            detail = (
                f"Its AUC is higher for {quoted(gap['best'])} than for {quoted(gap['worst'])} by "
                f"{interval(gap, 'gap')}."
            )
            yield f"unequal:{name}", Finding("warning", headline, detail)


def _unequal_exclusions(segment: Figures) -> Iterator[Named]:
    """The checks of the audio can turn away the very recordings that sound most ill."""
    shares, kept = segment.get("excluded_share_per_class", {}), segment.get("per_class", {})
    sizes = {name: count / (1 - shares[name]) for name, count in kept.items()}
    if len(sizes) < 2:
        return
    least, *_, most = sorted(sizes, key=shares.__getitem__)
    pooled = 1 - (kept[least] + kept[most]) / (sizes[least] + sizes[most])
    error = math.sqrt(max(pooled * (1 - pooled), 0) * (1 / sizes[least] + 1 / sizes[most]))
    if shares[most] - shares[least] > max(UNEQUAL_SHARE, UNEQUAL_ERRORS * error):
        headline = f"More recordings of {quoted(most)} are excluded for their audio."
        detail = (
            f"They are {shares[most]:.0%}, against {shares[least]:.0%} of {quoted(least)}. The "
            "figures hold only for the rest, so listen to those that are left out."
        )
        yield "unequal_exclusions", Finding("warning", headline, detail)


def _copies(split: Figures) -> Iterator[Named]:
    if count := split.get("excluded", {}).get(CONFLICT):
        headline = f"{count:,} recordings share their audio with one of another label."
        detail = "All of them are excluded, and the other labels may deserve a second look."
        yield "conflicting_labels", Finding("warning", headline, detail)
    if count := split.get("near_copies"):
        headline = f"{count:,} pairs of recordings are near copies."
        detail = "Each pair counts as one subject. artifacts/split/near_copies.csv lists them."
        yield "near_copies", Finding("neutral", headline, detail)

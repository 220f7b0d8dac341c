"""What the metrics say, in plain sentences."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from medsound.config.catalogue import COVARIATES
from medsound.corpus.covariates import FILE_PROPERTIES

TELLING_AUC = 0.6
CLOSE_AUC = 0.05
FEW_SUBJECTS = 100

Figures = dict[str, Any]


class Finding(NamedTuple):
    tone: str  # good, warning, neutral, or caveat for what must be read first
    headline: str
    detail: str


Named = tuple[str, Finding]  # with an id that stays the same from study to study


def interval(figures: Figures, name: str, *, signed: bool = False) -> str:
    value, low, high = (
        f"{figures[name + end]:{'+' if signed else ''}.2f}".replace("-", "\u2212")
        for end in ("", "_low", "_high")
    )
    return f"{value} (95% interval {low} to {high})"


def listing(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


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


def findings(metrics: dict[str, Figures], primary: str, covariates: list[str]) -> Iterator[Named]:
    figures, audit = metrics["classification"], metrics["audit"]
    yield "beats_chance", _headline(primary, figures[primary])
    if unranked := figures[primary]["recordings_scored"] - figures[primary]["recordings"]:
        yield (
            "one_class_folds",
            Finding(
                "warning",
                f"{unranked:,} recordings take no part in any AUC.",
                "Their folds hold one class, and AUC compares scores within a fold. Sensitivity, "
                "specificity and the other figures do count them.",
            ),
        )
    yield "covariates_alone", _without_audio(audit, figures, covariates)
    yield from _confounders(audit)
    yield "audio_adds", _added(figures[primary])
    yield "matched", _matched(audit, figures[primary], figures[COVARIATES])
    yield from _gaps(metrics["subgroups"][primary])
    if conflicts := metrics["split"]["excluded"].get("same audio under conflicting labels"):
        yield (
            "conflicting_labels",
            Finding(
                "warning",
                f"{conflicts:,} recordings share their audio with one of another label.",
                "All of them are excluded, and the other labels may deserve a second look.",
            ),
        )


def _people(figures: Figures) -> str:
    return "subjects" if "subjects" in figures else "recordings"


def _headline(primary: str, figures: Figures) -> Finding:
    source = f" from {figures['subjects']:,} subjects" if "subjects" in figures else ""
    detail = (
        f"Its AUC is {interval(figures, 'auc')} on {figures['recordings']:,} held-out "
        f"recordings{source}."
    )
    if figures[_people(figures)] < FEW_SUBJECTS:
        detail += f" With so few {_people(figures)}, another sample may give quite another result."
    model = f"The primary model, {primary},"
    if figures["auc_low"] <= 0.5:
        return Finding("warning", f"{model} is not shown to be better than chance.", detail)
    mostly_ranked = 2 * figures["recordings"] > figures["recordings_scored"]
    tone = "good" if mostly_ranked and not figures["leaky"] else "neutral"
    return Finding(tone, f"{model} tells the classes apart better than chance.", detail)


def _without_audio(audit: Figures, figures: Figures, covariates: list[str]) -> Finding:
    """The table's covariates if they keep up by themselves, and else with the files' properties."""
    names, found, best = covariates, audit["table_covariates"], audit["best_audio_model"]
    if not found or found["behind_best_low"] > 0:
        names, found = [*covariates, *FILE_PROPERTIES], audit["all_covariates"]
    if found["behind_best_low"] > 0:
        # Beating covariates that fell below chance by bad luck is no merit.
        tone, verdict = "good" if figures[best]["auc_low"] > 0.5 else "neutral", "worse than"
    elif found["behind_best_high"] < 0:
        tone, verdict = "warning", "better than"
    else:
        tone = "warning"
        verdict = "as well as" if found["behind_best"] <= CLOSE_AUC else "not clearly trail"
    subject = listing(names)
    return Finding(
        tone,
        f"{subject[0].upper()}{subject[1:]} alone {'do' if len(names) > 1 else 'does'} {verdict} "
        "the best audio model.",
        f"With no audio the AUC is {interval(found, 'auc')}; {best} reaches "
        f"{figures[best]['auc']:.2f}, a difference of "
        f"{interval(found, 'behind_best', signed=True)}.",
    )


def _confounders(audit: Figures) -> Iterator[Named]:
    for name, alone in audit["alone"].items():
        if alone["auc"] >= TELLING_AUC and alone["auc_low"] > 0.5:
            what = f"The {name}" if name in FILE_PROPERTIES else f"The column \u201c{name}\u201d"
            yield (
                f"predicts_label:{name}",
                Finding(
                    "warning",
                    f"{what} predicts the label.",
                    f"By itself it gives an AUC of {interval(alone, 'auc')}. A model that can"
                    " hear it may score well without hearing the condition.",
                ),
            )


def _added(figures: Figures) -> Finding:
    detail = (
        "Joined to the covariates, sample rate and length, the primary model changes their AUC by "
        f"{interval(figures, 'auc_added', signed=True)}."
    )
    if figures["auc_added_low"] > 0 and figures["auc_with_covariates_low"] > 0.5:
        return Finding("good", "Audio adds to what is known without it.", detail)
    return Finding("warning", "Audio is not shown to add to what is known without it.", detail)


def _matched(audit: Figures, figures: Figures, baseline: Figures) -> Finding:
    if not audit["matched_on"]:
        return Finding(
            "neutral",
            "The table gives nothing to match on.",
            "Add columns such as age, sex or site to data.covariates to test for confounding.",
        )
    on = listing([_within(name, limit) for name, limit in audit["matched_on"].items()])
    who = _people(figures)
    count = audit[f"matched_{who}"]
    if "matched_auc" not in figures:
        detail = f"Only {count} {who} have a match on {on}."
        return Finding("neutral", f"Too few {who} match for a matched AUC.", detail)
    detail = (
        f"Over {count:,} matched {who}, the primary model's AUC is "
        f"{interval(figures, 'matched_auc')}; the model without audio has "
        f"{baseline['matched_auc']:.2f}."
    )
    if figures["matched_auc_low"] <= 0.5:
        return Finding("warning", f"Matched on {on}, audio is not shown to beat chance.", detail)
    if baseline["matched_auc_low"] > 0.5:
        headline = f"Matched on {on}, audio beats chance, but so does the model without audio."
        return Finding("warning", headline, detail)
    return Finding("good", f"Matched on {on}, audio still beats chance.", detail)


def _within(name: str, limit: float) -> str:
    return f"{name} within {limit:g}{' years' if name == 'age' else ''}" if limit else name


def _gaps(subgroups: Figures) -> Iterator[Named]:
    for name, found in subgroups.items():
        gap = found["gaps"].get("auc")
        if gap and gap["gap_low"] > 0:
            yield (
                f"unequal:{name}",
                Finding(
                    "warning",
                    f"The primary model may not work equally well across {name}.",
                    f"Its AUC is higher for \u201c{gap['best']}\u201d than for "
                    f"\u201c{gap['worst']}\u201d by {interval(gap, 'gap')}.",
                ),
            )

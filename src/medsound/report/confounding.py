"""The findings on what else could explain the result: covariates, the channel and the sites."""

from collections.abc import Iterator

from medsound.channel.parts import GENERAL_PARTS, PHRASES
from medsound.config.catalogue import CHANNEL, COVARIATES
from medsound.corpus.covariates import FILE_PROPERTIES
from medsound.evaluation.verdict import (
    AS_WELL,
    FAILED,
    PASSED,
    beats_chance,
    does_as_well,
    strongest_predictor,
)
from medsound.report.wording import (
    Figures,
    Finding,
    Named,
    capital,
    covariate,
    interval,
    listing,
    people_in,
)

TELLING_AUC = 0.55
TONES = {PASSED: "good", FAILED: "warning"}


def findings(
    audit: Figures, figures: Figures, baseline: Figures, checks: dict[str, str]
) -> Iterator[Named]:
    """`figures` are the primary model's, and `baseline` those of the covariates' model."""
    controls = audit["controls"]
    if CHANNEL in controls:
        yield from _channel(controls[CHANNEL], audit["notes"][CHANNEL]["differences"], figures)
    yield "covariates_alone", _alone(_named(controls[COVARIATES]), controls[COVARIATES], figures)
    for name, part in _telling(controls[COVARIATES]["parts"]):
        headline = f"{capital(covariate(name))} predicts the label."
        detail = (
            f"By itself it gives an AUC of {interval(part, 'auc')}. A model that can hear it may "
            "score well without hearing the condition."
        )
        yield f"predicts_label:{name}", Finding("warning", headline, detail)
    yield "audio_adds", _added(figures)
    yield "matched", _matched(audit, figures, baseline, checks["matched"])
    if "remaining_auc" in figures:
        yield "remaining", _remaining(figures, checks["remaining"])
    yield from _sites(figures, checks)


def _channel(control: Figures, differences: dict[str, str], figures: Figures) -> Iterator[Named]:
    yield "channel_alone", _alone("the recording channel", control, figures)
    for name, part in telling_parts(control):
        headline = f"The classes differ in {PHRASES[name]}."
        detail = f"{differences[name]} By itself this gives an AUC of {interval(part, 'auc')}."
        yield f"channel:{name}", Finding("warning", headline, detail)
    for name, found in _telling(control["conditions"]):
        headline = f"The recordings fall into groups by {name}, which go with the label."
        detail = (
            f"The group alone gives an AUC of {interval(found, 'auc')}. If these are sites or "
            "devices, name them in a column for data.columns.site."
        )
        yield f"conditions:{name}", Finding("warning", headline, detail)


def telling_parts(channel: Figures) -> list[tuple[str, Figures]]:
    """The parts of the channel that predict the label, with the likeliest cause first."""
    parts = _telling(channel["parts"])
    return sorted(parts, key=lambda named: AS_WELL * (named[0] in GENERAL_PARTS) - named[1]["auc"])


def _telling(parts: Figures) -> list[tuple[str, Figures]]:
    found = [(n, p) for n, p in parts.items() if p["predicts_label"] and p["auc"] >= TELLING_AUC]
    return sorted(found, key=lambda named: -named[1]["auc"])


def _named(covariates: Figures) -> str:
    """Words for the column or columns that the strongest model of the covariates reads."""
    strongest, parts = strongest_predictor(covariates), covariates["parts"]
    alone = [covariate(name) for name in parts if parts[name] is strongest]
    whole = strongest is None or strongest is covariates["whole"][COVARIATES]
    names = [name for name in parts if whole or name not in FILE_PROPERTIES]
    return alone[0] if alone else f"a model of {listing(names)}"


def _alone(what: str, control: Figures, figures: Figures) -> Finding:
    """Compares the model with a control's strongest fit, which weak inputs cannot water down."""
    rival = strongest_predictor(control) or next(iter(control["whole"].values()))
    if does_as_well(rival):
        tone, claim = (
            "warning",
            "does better than" if rival["behind_high"] < 0 else "does as well as",
        )
    elif rival["behind_low"] > 0 and beats_chance(figures, "auc"):
        tone, claim = "good", "does worse than"
    else:
        tone, claim = "neutral", "is not shown to do worse than"
    return Finding(
        tone,
        f"{capital(what)} {claim} the primary model.",
        f"Alone it gives an AUC of {interval(rival, 'auc')}. Within the same folds, the "
        f"primary model's AUC minus that is {interval(rival, 'behind', signed=True)}.",
    )


def _added(figures: Figures) -> Finding:
    detail = (
        "Joined to the covariates, sample rate and length, the primary model changes their AUC by "
        f"{interval(figures, 'auc_added', signed=True)}."
    )
    # A model that only hears a covariate well can mend a poor model of it, and so seem to add.
    more = beats_chance(figures, "auc") and beats_chance(figures, "remaining_auc")
    if figures["auc_added_low"] > 0 and more:
        return Finding("good", "Audio adds to what is known without it.", detail)
    if figures["auc_added_low"] > 0:
        detail += " That is not shown to come from more than the channel and the covariates."
    return Finding("warning", "Audio is not shown to add to what is known without it.", detail)


def _matched(audit: Figures, figures: Figures, baseline: Figures, result: str) -> Finding:
    if not audit["matched_on"]:
        return Finding(
            "neutral",
            "The table gives nothing to match on.",
            "Add columns such as age, sex or site to data.covariates to test for confounding.",
        )
    on = listing([_within(name, limit) for name, limit in audit["matched_on"].items()])
    who = people_in(figures)
    count = audit[f"matched_{who}"]
    if "matched_auc" not in figures:
        detail = f"Only {count} {who} have a match on {on}."
        return Finding("neutral", f"Too few {who} match for a matched AUC.", detail)
    detail = (
        f"Over {count:,} matched {who}, the primary model's AUC is "
        f"{interval(figures, 'matched_auc')}; the model without audio has "
        f"{baseline['matched_auc']:.2f}."
    )
    if result != PASSED:
        headline = f"Matched on {on}, audio is not shown to beat chance."
        return Finding(TONES.get(result, "neutral"), headline, detail)
    if beats_chance(baseline, "matched_auc"):
        headline = f"Matched on {on}, audio beats chance, but so does the model without audio."
        return Finding("warning", headline, detail)
    tone = "good" if beats_chance(figures, "remaining_auc") else "neutral"
    return Finding(tone, f"Matched on {on}, audio still beats chance.", detail)


def _within(name: str, limit: float) -> str:
    return f"{name} within {limit:g}{' years' if name == 'age' else ''}" if limit else name


def _remaining(figures: Figures, result: str) -> Finding:
    claim = "still beats" if result == PASSED else "is not shown to beat"
    return Finding(
        TONES.get(result, "neutral"),
        f"Between people who are alike in channel and covariates, audio {claim} chance.",
        f"Its AUC there is {interval(figures, 'remaining_auc')}. Joined to both controls, it "
        f"changes their AUC by {interval(figures, 'auc_added_to_controls', signed=True)}.",
    )


def _sites(figures: Figures, checks: dict[str, str]) -> Iterator[Named]:
    places = {"within": "Within each site", "unseen": "At a site that it never met"}
    for way, place in places.items():
        if (name := f"{way}_site_auc") in figures:
            result = checks[f"{way}_sites"]
            claim = "is not shown to beat chance"
            if beats_chance(figures, name):
                claim = "beats chance" if result == PASSED else "loses most of its lead over chance"
            elif figures[f"{name}_high"] < 0.5:
                claim = "is worse than chance"
            detail = f"The mean of the sites' own AUCs is {interval(figures, name)}."
            headline = f"{place}, the primary model {claim}."
            yield f"{way}_sites", Finding(TONES.get(result, "neutral"), headline, detail)

"""What was done in a study, in paragraphs that follow from its params and its plan."""

from typing import Any

from medsound.config import paths
from medsound.config.catalogue import COVARIATES, ENSEMBLE, audio_models
from medsound.config.schema import Params
from medsound.corpus.cohort import Cohort
from medsound.corpus.values import category_key
from medsound.protocol.folds import NEVER_TESTED
from medsound.protocol.plan import Plan
from medsound.report.model_methods import describe_models
from medsound.report.wording import listing, quoted
from medsound.runner.clips import clip_settings
from medsound.runner.margins import load_margins, model_folder
from medsound.tables import read_csv
from medsound.version import __version__

SEGMENTERS = {
    "silence": "cut into events at their silences and at dips of {dip_db:g} dB before a rise",
    "hysteresis": "cut into events by a hysteresis threshold on their power",
    "whole": "trimmed of the silence at either end",
    "windows": "trimmed of the silence at either end and covered with windows of {window_s:g} s",
}
FILLS = {"zeros": "padding a shorter one with zeros", "mirror": "mirroring a shorter one"}


def methods(params: Params, plan: Plan, metrics: dict[str, Any]) -> list[str]:
    """The paragraphs. A study without audio models of its own only audits given scores."""
    data = f"{_recordings(params, plan, metrics['split'])} {_segments(params)}"
    trains = bool(audio_models(params))
    return [
        f"{data} {_clips(params)}" if trains else data,
        describe_models(params),
        _validation(params, plan) if trains else _given_only(params, plan),
        _statistics(params, plan),
        _audit(plan, metrics),
    ]


def _recordings(params: Params, plan: Plan, split: dict[str, Any]) -> str:
    cohort, classes = plan.cohort, list(map(quoted, plan.cohort.classes))
    kind = {"demo": "synthetic ", "coughvid": "COUGHVID "}.get(params.data.source, "")
    who = ", each taken to be of a different person"
    if cohort.has_subjects:
        who = f" from {split['subjects']:,} subjects"
    text = (
        f"We analysed {split['recordings']:,} {kind}recordings{who}, with medsound {__version__} "
        f"(seed {params.seed}). The outcome was {quoted(params.data.columns.label)}, with the "
        f"classes {listing(classes)}; {classes[-1]} was positive."
    )
    if params.data.source != "table":
        rated = params.filter.expert_quality
        text += (
            f" A recording needed a cough_detected of {params.filter.min_cough_detected:g} or more"
        )
        text += f", and an expert's rating of its quality as {rated}." if rated else "."
    copies = "Identical audio was kept once, and those who shared audio or near copies of it"
    return f"{text} {copies} counted as one subject."


def _segments(params: Params) -> str:
    segment = params.segment
    cut = SEGMENTERS[segment.method].format(dip_db=segment.dip_db, window_s=segment.window_s)
    margins = f", with margins of {segment.margin_s:g} s" if segment.margin_s else ""
    check = " A learned detector kept the coughs, and recordings without one were excluded."
    opening = "Recordings" if audio_models(params) else "For the audit, recordings"
    return (
        f"{opening} were read as one channel at {segment.sample_rate:,} Hz, and {cut}{margins}."
        f"{check if segment.require_cough else ''}"
    )


def _clips(params: Params) -> str:
    pad = clip_settings()
    limits = {"under": pad.min_hz, "over": pad.max_hz}
    outside = listing([f"{side} {hz:,g} Hz" for side, hz in limits.items() if hz])
    return (
        f"Each segment became a clip of {pad.samples / params.segment.sample_rate:.3g} s, by "
        f"keeping the middle of a longer one and {FILLS[pad.fill]}."
        f"{outside and f' All sound {outside} was removed.'}"
    )


def _division(params: Params, cohort: Cohort) -> str:
    folds = set(cohort.units["fold"])
    who = "Segments" if cohort.leaky else cohort.people.capitalize()
    tested = len(folds - {NEVER_TESTED})
    parts = f"{tested} folds{' for cross-validation' if audio_models(params) else ''}"
    if NEVER_TESTED in folds:
        parts = "a training part and " + ("a test part" if tested == 1 else f"{tested} test folds")
    if _folds_are_the_tables(cohort):
        text = f"{who} were divided, as the table gave them, into {parts}."
    elif params.split.holdout:
        text = (
            f"{who} were divided at random into {parts} of {params.split.holdout:.0%}, stratified "
            "by class."
        )
    else:
        strata = "class and site" if "site" in cohort.roles else "class"
        text = f"{who} were divided at random into {parts}, stratified by {strata}."
    if cohort.leaky:
        text += " One person's segments were thus both trained and tested on, so the figures leak."
    if column := params.split.separate_by:
        text += (
            f" Each value of {quoted(column)} had its own models, and no AUC compares across them."
        )
    return text


def _given_only(params: Params, plan: Plan) -> str:
    text = (
        "No model of the condition was trained in this study. Only the audit needed a division, "
        f"so that its controls could be tested on new people. {_division(params, plan.cohort)} "
        "Each person counted once, with the mean over their recordings"
    )
    if "sound" in plan.cohort.roles:
        return f"{text}; the kinds of sound were weighted as the other folds suggested."
    return f"{text}."


def _validation(params: Params, plan: Plan) -> str:
    cohort, text = plan.cohort, _division(params, plan.cohort)
    text += " All scaling, tuning and training was done within each fit's own training data."
    if cohort.training_sites.any():
        text += " Where the classes were balanced, that was done within each site."
    repeats = [fit.name for fit in plan.only("repeat").fits]
    fitted = [name for name in params.baselines.models if name != ENSEMBLE]
    if repeated := [m for m in fitted if set(repeats) & set(load_margins(model_folder(m)))]:
        deals = 1 + len({name.partition(".")[0] for name in repeats})
        text += f" The margins of {listing(repeated)} were averaged over {deals} such divisions."
    if plan.only("site").fits:
        sites = len(set(cohort.sites.tolist()) - {""})
        fits = len({fit.name.partition("-")[0] for fit in plan.only("site").fits})
        left_out = "each site" if fits == sites else f"each of {fits} sets of the {sites} sites"
        text += f" Models were also trained without {left_out} in turn, and tested there."
    if cohort.leaky:
        return f"{text} Each segment was scored by itself."
    text += " A recording's margin was the mean over its clips"
    if not cohort.has_subjects:
        return f"{text}."
    weighed = ", weighted by the kind of sound" if "sound" in cohort.roles else ""
    return f"{text}, and a person's the mean over their recordings{weighed}."


def _folds_are_the_tables(cohort: Cohort) -> bool:
    """The folds that come with given scores are set aside if they cannot be used."""
    table = read_csv(paths.FILTER / "recordings.csv").set_index("recording")
    if "fold" not in table:
        return False
    theirs = table.loc[cohort.units["recording"], "fold"]
    return list(map(category_key, theirs)) == list(map(category_key, cohort.units["fold"]))


def _statistics(params: Params, plan: Plan) -> str:
    cohort, settings = plan.cohort, params.evaluate
    source = "the pooled out-of-fold margins" if audio_models(params) else "this study's people"
    if NEVER_TESTED in set(cohort.units["fold"]):
        source = "held-out margins within the training part"
    decision = "The threshold was the study's prevalence."
    if len(cohort.classes) > 2:
        decision = "The decision was the class that was likeliest against its prevalence."
    if settings.sensitivity:
        decision = f"The threshold was the highest with a sensitivity of {settings.sensitivity:g}."
    scores = "Margins" if audio_models(params) else "The ranks of the scores"
    text = f"{scores} became probabilities by Platt scaling, fitted on {source}. {decision}"
    if cut := settings.threshold:
        text = f"{text} But the" if audio_models(params) else "The"
        text += f" given scores were taken as probabilities, with a threshold of {cut:g}."
    if len(cohort.classes) > 2:
        text += " Figures are macro averages of each class against the rest."
    if settings.prevalence:
        text += f" Predictive values are for a prevalence of {100 * settings.prevalence:.3g}%."
    why = "for refitting" if audio_models(params) else "as they are for a model that is refitted"
    return (
        f"{text} The main figure was the area under the ROC curve (AUC) over held-out "
        f"{'segments' if cohort.leaky else cohort.people}. Its 95% interval is a score interval "
        "with Hanley and McNeil's variance, and those of shares are Wilson's. Both were widened "
        f"{why}, and wherever {settings.resamples:,} bootstrap resamples of "
        f"{cohort.people} varied more."
    )


def _audit(plan: Plan, metrics: dict[str, Any]) -> str:
    audit = metrics["audit"]
    text = (
        "To look for confounding, two controls that cannot hear the condition were fitted on the "
        f"same folds: a model of {listing(list(audit['controls'][COVARIATES]['parts']))}, where a "
        "missing value was a value of its own, and a model of the recording channel. The primary "
        "model's AUC was also taken between people who were alike in both"
    )
    on = [f"{n} (within {limit:g})" if limit else n for n, limit in audit["matched_on"].items()]
    if "matched_auc" in metrics["classification"][COVARIATES]:
        text += f", and over pairs matched on {listing(on)}"
    return text + (", and within each site." if "site" in plan.cohort.roles else ".")

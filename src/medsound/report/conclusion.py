"""The verdict on the primary model, and each check behind it, in words."""

from medsound.config.catalogue import CHANNEL, COVARIATES
from medsound.evaluation.verdict import EXPLAINED, FAILED, HOLDS, NOT_POSSIBLE, beats_chance
from medsound.report.confounding import telling_parts
from medsound.report.wording import (
    Figures,
    Finding,
    covariate,
    interval,
    listing,
    people_in,
)

MORE_PEOPLE = "record more people"
SAME_CHANNEL = "record both classes with the same equipment in the same rooms"
ALIKE = "record ill and well people who are alike"
# Each check's claim, and what would settle it.
CHECKS = {
    "beats_chance": ("It beats chance", MORE_PEOPLE),
    "new_people": ("It is tested on people whom it never met", "split the study by subject"),
    "both_classes": ("It calls some people ill and some well", "set the threshold at each site"),
    COVARIATES: ("It does better than the covariates, site, sample rate and length", ALIKE),
    CHANNEL: ("It does far better than the recording channel", SAME_CHANNEL),
    "matched": ("It beats chance on matched pairs", ALIKE),
    "remaining": ("It beats chance between people alike in channel and covariates", MORE_PEOPLE),
    "within_sites": ("It beats chance within each site", "record both classes at every site"),
    "unseen_sites": ("It works at a site that it never met", "learn from more sites"),
}
UNSEEN = (
    "No audit sees everything. A filter that only tilts a sound's spectrum leaves no trace in its "
    "background, and neither does a different instruction, distance or effort. Nor can the audit "
    "see a wrong label, or a covariate that is in no column. Only new people at a new site show "
    "that a model works."
)


def conclusion(verdict: Figures, figures: Figures, audit: Figures) -> Finding:
    """The stored `verdict` in words, with what would settle it. `figures` are its model's."""
    checks, auc = verdict["checks"], f"The AUC is {interval(figures, 'auc')}."
    if verdict["verdict"] == HOLDS:
        if checks["unseen_sites"] == NOT_POSSIBLE:
            auc += " It is not shown to work at another site."
        headline = "The result holds: it survives every check that could be run."
        return Finding("good", headline, auc)

    failed = [name for name, result in checks.items() if result == FAILED]
    if "beats_chance" in failed:
        headline = "The result is inconclusive: the model is not shown to beat chance."
        return Finding("neutral", headline, f"{auc} {_how_many(figures)}")
    left = "Nothing is shown to be left between people who are alike in channel and covariates."
    if beats_chance(figures, "remaining_auc"):
        left = (
            "Part of it survives: between people who are alike in channel and covariates it is "
            f"{interval(figures, 'remaining_auc')}."
        )
    remedies = list(dict.fromkeys(CHECKS[name][1] for name in failed))
    if verdict["verdict"] == EXPLAINED and len(remedies) > 1:
        remedies = [remedy for remedy in remedies if remedy != MORE_PEOPLE]
    if CHANNEL in failed and (parts := telling_parts(audit["controls"][CHANNEL])):
        auc += f" {audit['notes'][CHANNEL]['differences'][parts[0][0]]}"
    detail = f"{auc} {left} To settle it, {'; '.join(remedies)}."
    if verdict["verdict"] == EXPLAINED:
        causes = listing(_causes(verdict["explained_by"], audit["controls"]))
        return Finding("warning", f"The result is explained by {causes}.", detail)
    count = "one check" if len(failed) == 1 else f"{len(failed)} checks"
    headline = f"The result is inconclusive: the model beats chance, but it fails {count}."
    return Finding("neutral", headline, detail)


def _causes(names: list[str], controls: Figures) -> list[str]:
    """A covariate that explains the result alone is named in place of them all."""
    columns = [covariate(name) for name in controls[COVARIATES]["parts"] if name in names]
    together = ["the covariates"] if COVARIATES in names else []
    return [*(["the recording channel"] if CHANNEL in names else []), *(columns or together)]


def _how_many(figures: Figures) -> str:
    who, needed = people_in(figures), figures["people_needed"]
    if figures["auc_high"] < 0.5:
        return "It is worse than chance, which more people will not mend. Compare the folds."
    if needed <= figures[who]:
        return "That is narrow enough to say that this model hears little or nothing here."
    return f"About {needed:,} {who} would narrow it to evaluate.width, and so settle it."

"""One verdict on a model, from the checks that its study could run."""

from typing import Any, NamedTuple

from medsound.config.catalogue import CHANNEL

HOLDS, EXPLAINED, INCONCLUSIVE = "holds", "explained", "inconclusive"
PASSED, FAILED, NOT_POSSIBLE = "passed", "failed", "not possible"
AS_WELL = 0.05  # A control that trails a model's AUC by no more does as well.
CLEAR_LEAD = 0.1  # over a control that is not shown to predict the label
# The channel is measured imperfectly, and a model may hear more of it than the control does. So the
# control may reach only this share of the model's AUC above chance.
CHANNEL_SHARE = 1 / 3
# On few people, a control can miss a confounder that the model hears. That shows when the controls'
# inputs foretell more than this share of the model's own scores.
FORETOLD = 0.15
JUDGED = ("whole", "parts", "subsets")

Figures = dict[str, Any]


class Verdict(NamedTuple):
    verdict: str
    explained_by: list[str]
    checks: dict[str, str]


def judge(figures: Figures, rivals: Figures) -> Verdict:
    """`figures` are the model's in classification.json, and `rivals` are from `Audit.rivals`."""
    remains = beats_chance(figures, "remaining_auc")
    doubted = any(map(strongest_predictor, rivals.values()))
    listens = figures["foretold_share"] > FORETOLD
    checks = {
        "beats_chance": _result(beats_chance(figures, "auc")),
        "new_people": _result(not figures["leaky"])
        if figures.get("folds_known", True)
        else NOT_POSSIBLE,
        "both_classes": _result(
            figures["one_sided_share"] < 0.5 and figures["one_sided_site_share"] < 0.1
        ),
        **{name: _against(name, found, figures, remains) for name, found in rivals.items()},
        "matched": _survives(figures, "matched_auc", doubted),
        "remaining": _survives(figures, "remaining_auc", doubted or listens),
        "within_sites": _survives(figures, "within_site_auc", doubted),
        "unseen_sites": _survives(figures, "unseen_site_auc", doubted),
    }
    if checks["unseen_sites"] == PASSED and not _keeps_half(figures, "unseen_site_auc"):
        checks["unseen_sites"] = FAILED
    causes = [
        name
        for control, found in rivals.items()
        for name in _explanations(control, found, remains)
        if checks["beats_chance"] == PASSED
    ]
    if causes:
        return Verdict(EXPLAINED, causes, checks)
    return Verdict(INCONCLUSIVE if FAILED in checks.values() else HOLDS, [], checks)


def beats_chance(figures: Figures, name: str) -> bool:
    return figures.get(f"{name}_low", 0) > 0.5


def does_as_well(rival: Figures) -> bool:
    return rival["predicts_label"] and rival["behind_high"] <= AS_WELL


def strongest_predictor(control: Figures) -> Figures | None:
    """Of a control's whole, parts and subsets, the best that is shown to predict the label."""
    rivals = [rival for kind in JUDGED for rival in control.get(kind, {}).values()]
    predictors = [rival for rival in rivals if rival["predicts_label"]]
    return max(predictors, key=lambda rival: rival["auc"], default=None)


def _explains(rival: Figures, remains: bool) -> bool:
    """Whether a rival is shown to do as well, or seems to while no part of the result `remains`."""
    close = rival["predicts_label"] and rival["behind"] <= AS_WELL
    return does_as_well(rival) or (close and (not remains or rival["behind"] <= 0))


def _explanations(name: str, control: Figures, remains: bool) -> list[str]:
    """The control's name if it explains the result, and then any part that does so alone."""
    strongest = strongest_predictor(control)
    parts = [part for part, rival in control["parts"].items() if _explains(rival, remains)]
    return [name, *parts] if parts or (strongest and _explains(strongest, remains)) else []


def _against(name: str, control: Figures, figures: Figures, remains: bool) -> str:
    """The check that the model does clearly better than a control."""
    if _explanations(name, control, remains):
        return FAILED
    if (rival := strongest_predictor(control)) is None:
        whole = control["whole"][name]
        return _result(whole["behind"] > CLEAR_LEAD or whole["behind_low"] > 0)
    if name == CHANNEL and rival["auc"] - 0.5 > CHANNEL_SHARE * (figures["auc"] - 0.5):
        return FAILED
    return _result(rival["behind_low"] > 0)


def _survives(figures: Figures, name: str, doubted: bool) -> str:
    """The check that a stricter AUC, which rests on fewer pairs, still beats chance.

    One that is too uncertain to tell fails only if another finding has left the result `doubted`.
    """
    if name not in figures:
        return FAILED if doubted and name == "remaining_auc" else NOT_POSSIBLE
    if beats_chance(figures, name):
        return PASSED
    return NOT_POSSIBLE if _keeps_half(figures, name) and not doubted else FAILED


def _keeps_half(figures: Figures, name: str) -> bool:
    """Whether the AUC `name` has at least half of the main AUC's lead over chance."""
    return figures[name] - 0.5 >= max(figures["auc"] - 0.5, 0) / 2


def _result(passed: bool) -> str:
    return PASSED if passed else FAILED

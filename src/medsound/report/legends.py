"""The study's title and each figure's legend, for the page and the manuscript."""

from typing import Any

from medsound.config.schema import Params
from medsound.corpus.cohort import Cohort
from medsound.report.cue_plots import cues_legend
from medsound.report.wording import capital, listing


def study_title(params: Params, cohort: Cohort) -> str:
    column = params.data.columns.label
    named = params.data.source == "table" and column != "label"
    classes = cohort.classes[::-1]
    compared = " against ".join(classes) if len(classes) == 2 else listing(classes)
    return capital((f"{column}: " if named else "") + compared)


def legends(params: Params, metrics: dict[str, Any]) -> dict[str, str]:
    """The legend of each figure, under the name of its file."""
    drawn = "Long-term spectra (level against frequency)"
    if params.features.kind == "logmel":
        drawn = "Spectrograms (time to the right, frequency upwards)"
    several = len(metrics["split"]["per_class"]) > 2
    roc = (
        f"ROC curves of the held-out scores{', averaged over the classes' * several}. The band is "
        "the primary model's 95% interval of sensitivity at each specificity, and the black lines "
        "are the controls."
    )
    calibration = (
        "The primary model's calibration, in bins of equal size with their 95% intervals"
        f"{'; the classes are pooled' * several}."
    )
    return {
        "roc": roc,
        "calibration": calibration,
        "curves": f"Left: {roc} Middle: {calibration} Right: The net benefit of acting above each "
        f"risk{' of the positive class' * several}, and of acting on everyone or no one (dotted).",
        "flow": "The flow of recordings and participants.",
        "forest": "AUCs with their 95% intervals. The diamond is the primary model, and open "
        "circles are the controls, which cannot hear the condition. The dotted line is chance.",
        "backgrounds": "The background of each class's recordings: the median spectrum, and the "
        "middle half of them. Where the classes part, the equipment or the room differs.",
        "cues": cues_legend(metrics["cues"]) if metrics["cues"] else "",
        "tsne": "t-SNE of one fold's held-out clips in AGEDR's latent space. Light grey marks a "
        "missing or rare value.",
        "swaps": f"{drawn} decoded from one held-out clip, as recorded and with one attribute's "
        "block swapped for another value. The score is agedr_nn's; the head on z-beta does not see "
        "the swap.",
        "reconstructions": f"{drawn} of held-out clips, and what the decoder makes of their latent "
        "means.",
        "losses": "The loss terms in training: each fold in grey, the final model in blue.",
        "segmentations": "Recordings picked at random. What their clips keep is shaded, and each "
        "clip has a bar beneath.",
    }

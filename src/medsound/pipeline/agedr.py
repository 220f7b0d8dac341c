"""One fit of `pretrain` and one of `classify`. Workers run these, so paths are absolute."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from torch import nn

from medsound.catalogue import AGEDR_HEADS
from medsound.corpus.cohort import Cohort, Fit
from medsound.evaluation.covariates import read_attributes
from medsound.export.scorers import load_scorer, save_scorer
from medsound.models.parts import Columns
from medsound.pipeline import paths
from medsound.pipeline.fit_data import examples_of, open_array, unit_margins
from medsound.pipeline.fits import threads_for
from medsound.pipeline.swaps import save_swaps
from medsound.settings import Classify, Train
from medsound.training.device import Run, infer
from medsound.training.loop import History
from medsound.training.networks import (
    agedr_schedule,
    complete_encoder,
    fit_agedr,
    fit_head,
    refit_decoder,
)

SHOWN_CLIPS = 6


@dataclass(frozen=True)
class Pretrained:
    history: History
    clips_drawn: int
    # From a final fit only: a few held-out clips, and their reconstructions.
    pictures: tuple[np.ndarray, np.ndarray] | None = None


def pretrain(study: Path, settings: Train, cohort: Cohort, fit: Fit, run: Run) -> Pretrained:
    """Train AGEDR, and store its encoder and the latent means of every clip."""
    features = open_array(study / paths.FEATURES / "features.npy")
    attributes = read_attributes(cohort, settings.attributes)
    examples = examples_of(cohort, features, fit.train, attributes.values())
    standardise, model, history = fit_agedr(examples, settings, run)
    drawn = agedr_schedule(examples, settings).total_steps * settings.batch_size

    folder = study / paths.PRETRAIN / fit.name
    encoder = complete_encoder(standardise, model, examples, run)
    save_scorer(folder / "encoder", encoder)
    means = infer(encoder, features, run.device)
    np.save(folder / "means.npy", means)
    if not fit.final:
        return Pretrained(history, drawn)

    if settings.disentangle and attributes:
        # Final fits end last, so the other cores are free by now.
        alone = replace(run, threads=threads_for(sum(other.final for other in cohort.fits)))
        refit_decoder(standardise, model, examples, means[cohort.clips_of(fit.train)], alone)

    def decode(latent: np.ndarray) -> np.ndarray:
        return standardise.undo(infer(model.decoder, latent, run.device))

    save_swaps(folder, model, decode, means, attributes, cohort, fit)
    held_out = cohort.clips_of(fit.tuning)
    shown = held_out[:: max(1, len(held_out) // SHOWN_CLIPS)][:SHOWN_CLIPS]
    return Pretrained(history, drawn, (np.asarray(features[shown]), decode(means[shown])))


def classify(
    study: Path, beta_width: int, settings: Classify, cohort: Cohort, fit: Fit, run: Run
) -> dict[str, np.ndarray]:
    """Fit the four heads on the frozen means, and return each one's margins."""
    from medsound.training.classical import fit_svm_head  # spares `pretrain` scikit-learn

    pretrained = study / paths.PRETRAIN / fit.name
    means = np.load(pretrained / "means.npy")
    margins = {}
    for name in AGEDR_HEADS:
        width = beta_width if name.endswith("_beta") else means.shape[1]
        examples = examples_of(cohort, means[:, :width], fit.train)
        head = (fit_svm_head if "svm" in name else fit_head)(examples, settings, run)
        margins[name] = unit_margins(cohort, fit, head, means[:, :width], run)
        if fit.final:
            scorer = nn.Sequential(*load_scorer(pretrained / "encoder"), Columns(width), *head)
            save_scorer(study / paths.CLASSIFY / name / fit.name, scorer)
    return margins

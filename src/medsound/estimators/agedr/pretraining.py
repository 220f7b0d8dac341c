"""One fit of the `pretrain` stage."""

from dataclasses import replace

import numpy as np

from medsound.config.schema import Train
from medsound.corpus.covariates import read_attributes
from medsound.estimators.agedr.stored import Pretrained
from medsound.estimators.agedr.swaps import swapped_latents
from medsound.estimators.agedr.training import (
    agedr_schedule,
    complete_encoder,
    fit_agedr,
    refit_decoder,
)
from medsound.estimators.fitting import VERIFIED_ROWS, examples_of
from medsound.estimators.run import Run
from medsound.estimators.training.device import infer
from medsound.parallel import threads_for
from medsound.protocol.plan import Fit, Plan
from medsound.protocol.view import View
from medsound.rows import Rows, rows_of

SHOWN_CLIPS = 6


def pretrain(settings: Train, view: View, plan: Plan, fit: Fit, run: Run) -> Pretrained:
    """Train the VAE on a fit's training subjects, and encode every clip."""
    cohort, features, owners = plan.cohort, view.inputs(fit), view.owners(plan)
    attributes = read_attributes(cohort, settings.attributes)
    examples = examples_of(plan, features, owners, fit.train, attributes.values())
    standardise, model, history = fit_agedr(examples, settings, run)
    drawn = agedr_schedule(examples, settings).total_steps * settings.batch_size
    encoder = complete_encoder(standardise, model, examples, run)
    means = infer(encoder, Rows([features], np.arange(len(features))), run.device)

    def graph() -> bytes | str:
        from medsound.graphs.building import attempt
        from medsound.graphs.tracing import trace

        return attempt(lambda: trace(encoder, features[:VERIFIED_ROWS].astype(np.float32)))

    if fit.purpose != "final":
        return Pretrained(means, history, drawn, graph() if run.keeps_graph else None)

    if settings.disentangle and attributes:
        # Final fits end last, so the other cores are free by now.
        alone = replace(run, threads=threads_for(len(plan.finals)))
        refit_decoder(standardise, model, examples, means[rows_of(owners, fit.train)], alone)

    def decode(latent: np.ndarray) -> np.ndarray:
        return standardise.undo(infer(model.decoder, latent, run.device))

    held_out = rows_of(owners, fit.tuning)
    shown = held_out[:: max(1, len(held_out) // SHOWN_CLIPS)][:SHOWN_CLIPS]
    pictures = {"originals": np.asarray(features[shown]), "rebuilt": decode(means[shown])}
    if swaps := swapped_latents(model, means[held_out[0]], attributes, cohort.subjects, fit.train):
        titles, latents = map(np.array, zip(*swaps, strict=True))
        pictures |= {"swap_titles": titles, "swap_latents": latents, "swapped": decode(latents)}
    return Pretrained(means, history, drawn, graph(), pictures)

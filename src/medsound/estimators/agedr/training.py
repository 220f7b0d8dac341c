"""Training AGEDR's VAE. This needs torch and NumPy alone."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from medsound.config.schema import Train
from medsound.estimators.agedr.erasure import fit_erasure
from medsound.estimators.agedr.model import Agedr
from medsound.estimators.examples import Examples
from medsound.estimators.run import Run
from medsound.estimators.training.batches import batches_of
from medsound.estimators.training.device import begin, infer, placed
from medsound.estimators.training.loop import History, Schedule, adam, train
from medsound.estimators.training.parts import Standardise

AGEDR_BETAS = (0.5, 0.999)
VECTOR_STEPS, SPECTROGRAM_STEPS, FEWEST_EPOCHS = 500, 200, 8
DECODER_LR, MAX_DECODER_STEPS = 0.003, 200


def agedr_schedule(examples: Examples, settings: Train) -> Schedule:
    """A small corpus needs as many steps as a large one, and so more epochs."""
    one = Schedule.over(len(examples), 1, settings.batch_size, None)
    steps = VECTOR_STEPS if len(examples.inputs.shape) == 2 else SPECTROGRAM_STEPS
    return replace(one, epochs=settings.epochs or max(FEWEST_EPOCHS, -(-steps // one.steps)))


def fit_agedr(examples: Examples, settings: Train, run: Run) -> tuple[Standardise, Agedr, History]:
    """Train the VAE, the AME modules and the classifier together, on balanced classes."""
    begin(run)
    run = _graphed_if_held(run, examples)
    standardise = Standardise.fitted(examples.inputs)
    shape = list(examples.inputs.shape[1:])
    model = placed(Agedr(shape, examples.classes, examples.categories, settings), run)
    vae = [*model.encoder.parameters(), *model.decoder.parameters()]
    groups = [
        {"params": vae, "lr": settings.lr_vae},
        {"params": model.ames.parameters(), "lr": settings.lr_ame},
        {"params": model.classifiers.parameters(), "lr": settings.lr_classifier},
    ]
    batch = batches_of(examples, standardise, run, augmented=len(shape) == 2)
    history = train(
        model,
        adam(groups, betas=AGEDR_BETAS),
        lambda rows: model.losses(*batch(rows)),
        examples.balanced().weights,
        agedr_schedule(examples, settings),
        run,
    )
    return standardise, model, history


def complete_encoder(
    standardise: Standardise, model: Agedr, examples: Examples, run: Run
) -> nn.Sequential:
    """Features to latent means, with the attributes erased from z-beta under `disentangle`."""
    encoder = nn.Sequential(standardise, model.encoder)
    if model.settings.disentangle and model.blocks:
        latent = infer(encoder, examples.inputs, run.device)
        blocks, attributes = [model.beta, *model.blocks], examples.attribute_values
        encoder.extend(
            fit_erasure(latent, blocks, attributes, examples.categories, examples.labels)
        )
    return encoder


def refit_decoder(
    standardise: Standardise, model: Agedr, examples: Examples, latent: np.ndarray, run: Run
) -> None:
    """Teach the decoder the erased latents, so that it takes each attribute from its block."""
    run, settings = replace(_graphed_if_held(run, examples), checkpoint=None), model.settings
    torch.set_num_threads(run.threads)
    batch = batches_of(examples, standardise, run, augmented=False)
    means = torch.tensor(latent, device=run.device)

    def objective(rows: Tensor) -> dict[str, Tensor]:
        return {"total": nn.functional.mse_loss(model.decoder(means[rows]).float(), batch(rows)[0])}

    optimiser = adam([{"params": model.decoder.parameters()}], lr=DECODER_LR)
    steps = agedr_schedule(examples, settings).total_steps
    schedule = Schedule(1, settings.batch_size, min(MAX_DECODER_STEPS, steps // 2 + 1))
    train(model.decoder, optimiser, objective, examples.weights, schedule, run)


def _graphed_if_held(run: Run, examples: Examples) -> Run:
    """A CUDA graph cannot read its batches from disk."""
    return replace(run, graphs=run.graphs and run.holds(examples.inputs))

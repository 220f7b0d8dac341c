"""Fitting the networks: AGEDR, its NN head and the neural baselines."""

from dataclasses import replace
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from medsound.models.agedr.erasure import fit_erasure
from medsound.models.agedr.losses import focal_loss
from medsound.models.agedr.model import Agedr
from medsound.models.parts import Classifier, Head, LogOdds, Standardise
from medsound.settings import Classify, Network, Train
from medsound.training.batches import batches_of
from medsound.training.device import Run, infer
from medsound.training.examples import Examples, ranking_quality
from medsound.training.loop import History, Schedule, adam, train

AGEDR_BETAS = (0.5, 0.999)
DECODER_LR, MAX_DECODER_STEPS = 0.003, 200
HEAD_BATCH = 64
HEAD_WEIGHT_DECAY = 0.01

Model = TypeVar("Model", bound=nn.Module)


def agedr_schedule(examples: Examples, settings: Train) -> Schedule:
    return Schedule.over(len(examples), settings.epochs, settings.batch_size, None)


def fit_agedr(examples: Examples, settings: Train, run: Run) -> tuple[Standardise, Agedr, History]:
    """Train the VAE, the AME modules and the classifier together, on balanced classes."""
    run.begin()
    run = _graphed_if_held(run, examples)
    standardise = Standardise.fitted(examples.inputs)
    shape = standardise.config["shape"]
    model = _placed(Agedr(shape, examples.classes, examples.categories, settings), run)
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
    batch, means = batches_of(examples, standardise, run, augmented=False), run.tensor(latent)

    def objective(rows: Tensor) -> dict[str, Tensor]:
        return {"total": nn.functional.mse_loss(model.decoder(means[rows]).float(), batch(rows)[0])}

    optimiser = adam([{"params": model.decoder.parameters()}], lr=DECODER_LR)
    steps = agedr_schedule(examples, settings).total_steps
    schedule = Schedule(1, settings.batch_size, min(MAX_DECODER_STEPS, steps // 2 + 1))
    train(model.decoder, optimiser, objective, examples.weights, schedule, run)


def fit_head(examples: Examples, settings: Classify, run: Run) -> nn.Sequential:
    """The NN head, on frozen latent means."""
    run = replace(run, bf16=False, checkpoint=None)
    run.begin()
    standardise = Standardise.fitted(examples.inputs)
    head = _placed(Head(examples.inputs.shape[1], examples.classes), run)
    batch = batches_of(examples, standardise, run, augmented=False)

    def objective(rows: Tensor) -> dict[str, Tensor]:
        means, labels, _ = batch(rows)
        return {"total": focal_loss(head(means), labels)}

    groups = [{"params": head.parameters()}]
    optimiser = adam(groups, lr=settings.nn_lr, weight_decay=HEAD_WEIGHT_DECAY)
    schedule = Schedule(1, HEAD_BATCH, settings.nn_steps)
    train(head, optimiser, objective, examples.balanced().weights, schedule, run)
    return nn.Sequential(standardise, head, LogOdds())


def fit_network(
    kind: type[Classifier], examples: Examples, tuning: Examples, settings: Network, run: Run
) -> nn.Sequential:
    """A neural baseline, stopped early on the tuning subjects."""
    run.begin()
    standardise = Standardise.fitted(examples.inputs)
    categories = sum(count or 0 for count in examples.categories)
    network = kind.create(standardise.config["shape"], examples.classes, settings, categories)
    network = _placed(network, run)
    scorer = nn.Sequential(standardise, network, LogOdds())
    batch = batches_of(examples, standardise, run, augmented=network.augment)

    def objective(rows: Tensor) -> dict[str, Tensor]:
        clips, labels, attributes = batch(rows)
        attribute = attributes[:, 0] if categories else torch.full_like(clips[:, 0, 0], torch.nan)
        return network.losses(clips, labels, attribute)

    def quality() -> float:
        with run.autocast():
            return ranking_quality(infer(scorer, tuning.inputs, run.device), tuning)

    groups = [{"params": network.parameters()}]
    optimiser = adam(groups, lr=settings.lr, weight_decay=settings.weight_decay)
    schedule = Schedule.over(len(examples), settings.epochs, settings.batch_size, settings.patience)
    train(network, optimiser, objective, examples.weights, schedule, run, quality)
    return scorer


def _placed(model: Model, run: Run) -> Model:
    return model.to(run.device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def _graphed_if_held(run: Run, examples: Examples) -> Run:
    """A CUDA graph cannot read its batches from disk."""
    return replace(run, graphs=run.graphs and run.holds(examples.inputs))

from itertools import permutations

import numpy as np
import pytest
import torch
from helpers import DEFAULTS, changed
from sklearn.metrics.pairwise import rbf_kernel
from torch import nn
from torch.distributions import Normal, kl_divergence

from medsound.config.schema import Attribute
from medsound.estimators.agedr import losses
from medsound.estimators.agedr.model import Agedr
from medsound.estimators.networks.autoencoder import ConvDecoder, ConvEncoder
from medsound.estimators.networks.gaussian import Gaussian
from medsound.estimators.networks.layers import Downsample, ToImage, Upsample


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def gaussian(count=64, width=5):
    return Gaussian(torch.randn(count, width), torch.randn(count, width))


def normal(found, rows=slice(None)):
    return Normal(found.mean[rows], (found.log_variance[rows] / 2).exp())


def summed_pairwise_kl(found):
    count = len(found.mean)
    first, second = torch.tensor(list(permutations(range(count), 2))).T
    return kl_divergence(normal(found, first), normal(found, second)).sum() / (count - 1)


def test_sampling_follows_eq_2():
    samples = Gaussian(torch.full((50000,), 3.0), torch.full((50000,), np.log(4))).sample()
    assert (samples.mean().item(), samples.std().item()) == pytest.approx((3, 2), abs=0.03)


def test_vae_loss():
    posterior = gaussian()
    prior_kl = kl_divergence(normal(posterior), Normal(0, 1)).sum(1).mean()
    found = losses.vae_loss(torch.tensor(0.02), posterior)
    torch.testing.assert_close(found, 0.01 * (0.02 + 0.0005 * prior_kl), atol=0, rtol=1e-5)


def test_alignment_is_kl_from_the_encoder_and_skips_missing_values():
    encoded, mapped, known = gaussian(), gaussian(), torch.rand(64) < 0.7
    expected = kl_divergence(normal(encoded, known), normal(mapped, known)).sum()
    torch.testing.assert_close(losses.alignment_loss(encoded, mapped, known), expected)


def test_disentanglement_loss():
    alpha, beta = gaussian(), gaussian(width=3)
    expected = 2 * summed_pairwise_kl(alpha) + 3 * summed_pairwise_kl(beta) + 5 * 70
    found = losses.disentanglement_loss(alpha, beta, torch.tensor(70.0), 2, 3, 5)
    torch.testing.assert_close(found, expected, rtol=1e-5, atol=0)


def test_focal_loss():
    logits = torch.tensor([[0.2, 0.8], [0.6, 0.4]]).log()
    expected = -(0.2**2 * np.log(0.8) + 0.6**2 * np.log(0.4)) / 2
    assert losses.focal_loss(logits, torch.tensor([1, 1])).item() == pytest.approx(expected)


def test_eq_9_adds_its_weighted_terms_and_missing_values_train_no_ame():
    attributes = {**DEFAULTS.train.attributes, "age": Attribute("age", "continuous", 2)}
    model = Agedr(
        [128, 64], 2, [3, 4, None], changed("train", attributes=attributes, disentangle=False)
    )
    values = torch.tensor([[0, torch.nan, 0.5], [2, torch.nan, torch.nan]] * 2)
    terms = model.losses(torch.randn(4, 128, 64), torch.tensor([0, 1, 0, 1]), values)
    expected = (
        2 * terms["cls"] + 0.3 * terms["vae"] + 0.0025 * terms["attri"] + 0.01 * terms["disen"]
    )
    torch.testing.assert_close(terms["total"], expected)
    terms["total"].backward()
    assert [bool(ame.embed.weight.grad.any()) for ame in model.ames] == [True, False, True]


def test_a_model_needs_no_attributes():
    model = Agedr([128, 64], 3, [], changed("train", attributes={}))
    terms = model.losses(torch.randn(3, 128, 64), torch.arange(3), torch.empty(3, 0))
    assert terms["attri"] == 0
    assert terms["total"].isfinite()


def test_the_network_has_the_papers_size():
    model = Agedr([128, 64], 2, [3, 4], DEFAULTS.train)
    assert sum(weight.numel() for weight in model.parameters()) == pytest.approx(0.70e6, rel=0.01)


@pytest.mark.parametrize("shape", [[128, 64], [54, 54], [81, 131]])
def test_the_decoder_restores_any_shape(shape):
    latent = ConvEncoder(shape, 4)(torch.randn(2, *shape))
    assert list(ConvDecoder(shape, 4)(latent).shape) == [2, *shape]


@pytest.mark.parametrize(
    ("layer", "stock", "size"),
    [
        (Downsample(4, 5, 3, 2, bias=False), nn.Conv2d, (7, 3)),
        (Downsample(4, 5, 3, 2, bias=False), nn.Conv2d, (8, 3)),
        (Upsample(4, 5, 3, 2, bias=False), nn.ConvTranspose2d, (3, 1)),
        (ToImage(4, [12, 9]), nn.ConvTranspose2d, (6, 4)),
    ],
)
def test_rearranged_layers_equal_the_stock_ones(layer, stock, size):
    maps = torch.randn(2, 4, *size)
    torch.testing.assert_close(layer(maps), stock.forward(layer, maps))


def test_contrast_is_a_softmax_over_the_known_ame_densities():
    means, mapped, known = torch.randn(64, 5), gaussian(), torch.rand(64) < 0.7
    densities = normal(mapped, known).log_prob(means[known, None]).sum(dim=2)
    expected = nn.functional.cross_entropy(densities, torch.arange(len(densities)), reduction="sum")
    torch.testing.assert_close(losses.contrast_loss(means, mapped, known), expected / 64)
    assert losses.contrast_loss(means, mapped, torch.zeros(64, dtype=torch.bool)) == 0


def test_dependence_is_the_cosine_of_centred_kernels():
    beta, values = torch.randn(30, 3), torch.randint(3, (30,)).float()
    scaled = ((beta - beta.mean(0)) / beta.std(0, correction=0)).numpy()
    centring = np.eye(30) - 1 / 30
    first = centring @ rbf_kernel(scaled, gamma=1 / 6) @ centring  # the mean squared distance is 6
    second = centring @ np.equal.outer(values.numpy(), values.numpy()) @ centring
    expected = np.trace(first @ second) / np.linalg.norm(first) / np.linalg.norm(second)
    found = losses.dependence_loss(beta, values, torch.zeros(30), categorical=True)
    assert found.item() == pytest.approx(expected, rel=1e-4)


def test_dependence_overlooks_what_the_class_explains():
    labels = torch.arange(200) % 2
    age = torch.randn(200) + 4 * labels
    disease, both = (torch.randn(200, 2) * 0.3 + signal[:, None] for signal in (labels, age))
    found = [losses.dependence_loss(z, age, labels, categorical=False) for z in (disease, both)]
    assert found[0] < 0.1 < 0.5 < found[1]
    assert losses.dependence_loss(both, age * torch.nan, labels, categorical=False) == 0

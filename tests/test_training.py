from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import DEFAULTS, changed
from torch import nn

from medsound.errors import UserError
from medsound.estimators.agedr.training import fit_agedr
from medsound.estimators.examples import Examples
from medsound.estimators.networks.dacnn import Dacnn
from medsound.estimators.run import Run
from medsound.estimators.training import loop
from medsound.estimators.training.augment import augment
from medsound.estimators.training.device import begin, choose_devices, infer, room_for_clips
from medsound.estimators.training.loop import Schedule, adam, train
from medsound.estimators.training.parts import Standardise
from medsound.protocol.targets import subject_weights
from medsound.rows import Rows


def spectrograms(count, seed=0):
    """The label lifts some bands."""
    rng = np.random.default_rng(seed)
    labels = np.arange(count) % 2
    clips = rng.normal(-40, 5, (count, 64, 64))
    clips[:, 20:30] += 6 * labels[:, None, None]
    attributes = rng.integers(3, size=(count, 2)).astype(np.float32)
    clips[:, :10] += 6 * attributes[:, :1, None]
    clips[:, 40:50] += 6 * attributes[:, 1:, None]
    return Examples(clips.astype(np.float16), labels, 2, np.ones(count), attributes, [3, 3])


def agedr(run, epochs=3):
    settings = changed("train", epochs=epochs, batch_size=16, lr_vae=0.001, lr_classifier=0.002)
    return fit_agedr(spectrograms(48), settings, run)


def test_the_same_seed_gives_the_same_model():
    first, again, other = (agedr(Run(seed=seed))[2] for seed in (1, 1, 2))
    assert first == again != other


def test_clips_read_from_disk_give_the_numbers_of_clips_in_memory(tmp_path):
    examples, settings = spectrograms(48), changed("train", epochs=2, batch_size=16)
    expected = fit_agedr(examples, settings, Run())[2]
    np.save(tmp_path / "clips.npy", examples.inputs[::-1])
    mapped = Rows([np.load(tmp_path / "clips.npy", mmap_mode="r")], np.arange(48)[::-1])
    assert fit_agedr(replace(examples, inputs=mapped), settings, Run(room=0))[2] == expected


def test_an_interrupted_fit_resumes_with_the_numbers_of_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_EVERY_S", 0)
    epochs_run = []

    def interrupting(epochs):
        for epoch in epochs:
            epochs_run.append(epoch)
            if epochs_run == [0, 1, 2]:
                raise KeyboardInterrupt
            yield epoch

    run = Run(checkpoint=tmp_path / "fit", progress=interrupting)
    with pytest.raises(KeyboardInterrupt):
        agedr(run, epochs=4)
    (_, resumed, history), (_, unbroken, expected) = agedr(run, epochs=4), agedr(Run(), epochs=4)
    assert epochs_run == [0, 1, 2, 2, 3]
    assert history == expected
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)


def test_dacnns_rotation_can_be_turned_off():
    clips, labels = torch.randn(4, 64, 64), torch.arange(4) % 2
    for rotate in (True, False):
        network = Dacnn.create([64, 64], 2, Dacnn.Settings(rotate=rotate), 0)
        losses = {network.losses(clips, labels, labels)["total"].item() for _ in range(5)}
        assert (len(losses) > 1) == rotate


def test_a_card_that_torch_cannot_use_is_passed_over(monkeypatch):
    def ones(size, device):
        if device == "cuda:0":
            raise RuntimeError("no kernel image is available for execution on the device")
        return torch.tensor([1.0])

    monkeypatch.setattr(torch, "ones", ones)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (7, 5))
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert choose_devices(DEFAULTS.compute) == (["cuda:1"], False)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    assert choose_devices(DEFAULTS.compute)[0] == ["cpu"]
    with pytest.raises(UserError, match="no GPU that this build"):
        choose_devices(changed("compute", device="cuda"))


def test_fits_share_a_gpus_memory_and_float32_is_not_tf32(monkeypatch):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (24 * 2**30, 24 * 2**30))
    run = Run(room=room_for_clips("cuda:0", fits=6))
    clips = np.broadcast_to(np.float16(0), (45_000, 513, 250))
    assert run.holds(clips[:1000])
    assert not run.holds(clips)
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", True)
    begin(run)
    assert not torch.backends.cudnn.allow_tf32


def fit_line(terms, weights, schedule, quality=None):
    line = nn.Linear(1, 1)
    optimiser = adam([{"params": line.parameters()}])
    watch = quality and (lambda: quality(line))
    return line, train(
        line, optimiser, lambda rows: terms(line, rows), weights, schedule, Run(), watch
    )


def test_a_loss_that_is_not_finite_is_named():
    def terms(line, _):
        return {"fine": torch.tensor(1.0), "broken": line.bias.sum() / 0, "total": line.bias.sum()}

    with pytest.raises(UserError, match="'broken' stopped being finite in epoch 1"):
        fit_line(terms, np.ones(4), Schedule(3, 2, 2))


def test_items_are_drawn_by_weight():
    drawn = []

    def terms(line, rows):
        drawn.extend(rows.tolist())
        return {"total": line.bias.sum()}

    fit_line(terms, np.array([1.0, 0, 4, 3]), Schedule(1, 4, 4))
    assert np.bincount(drawn).tolist() == [2, 0, 8, 6]


def test_early_stopping_keeps_the_best_epoch():
    biases = []

    def quality(line):
        biases.append(line.bias.item())
        return [0.5, 0.9, 0.6, 0.7, 1.0][len(biases) - 1]

    schedule = Schedule(5, 2, 1, patience=2)
    line, history = fit_line(
        lambda line, _: {"total": line.bias.sum()}, np.ones(2), schedule, quality
    )
    assert (len(history), line.bias.item()) == (4, biases[1])


def test_augmentation_shifts_right_and_adds_noise():
    torch.manual_seed(0)
    clips = torch.full((2000, 8, 16), -2.0)
    clips[:, :, 3] = 5
    augmented = augment(clips)
    shifts = augmented.mean(dim=1).argmax(dim=1) - 3
    assert (torch.bincount(shifts) / 2000).tolist() == pytest.approx([0.1] + [0.15] * 6, abs=0.03)
    spreads = augmented[:, :, :3].std(dim=(1, 2))
    assert (spreads > 0).float().mean().item() == pytest.approx(0.55, abs=0.04)
    assert spreads[spreads > 0].mean().item() == pytest.approx(0.06, rel=0.05)


def test_constant_cells_and_missing_values_stay_bounded():
    padding = Standardise.fitted(np.full((5, 2, 2), -80, np.float16))
    assert infer(padding, np.array([[[-80, -77], [0, np.nan]]])).tolist() == [[[0, 3], [10, 0]]]


def test_subjects_count_equally_and_classes_can():
    weights = subject_weights(np.array([0, 0, 0, 1]))
    assert weights[:3].sum() == pytest.approx(weights[3])
    examples = Examples(np.zeros((4, 1)), np.array([0, 0, 1, 0]), 2, weights).balanced()
    assert np.bincount(examples.labels, examples.weights) == pytest.approx([2, 2])


def test_noisy_copies_top_up_the_smaller_class():
    examples = Examples(np.arange(9.0)[:, None], np.array([0] * 7 + [1] * 2), 2, np.ones(9))
    copies = [examples.inputs + 0.1, examples.inputs + 0.2]
    topped = examples.with_noisy_copies(copies, np.random.default_rng(0))
    assert np.bincount(topped.labels).tolist() == [7, 7]
    assert set(topped.inputs[9:][:, 0]) == {7.1, 8.1, 7.2, 8.2}

"""Heart sounds, whole recordings, and training that ignores the channel."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import SVM_ONLY, artifact, changed, cough, encode, metrics, new_study, run_stages
from scipy import signal
from sklearn.metrics import roc_auc_score

from medsound import Model
from medsound.audio.pad import Clip, pad
from medsound.audio.resampling import resample
from medsound.audio.segment import windows
from medsound.estimators.classical.linear import regressions
from medsound.estimators.classical.tuning import Tuned
from medsound.estimators.examples import Examples, ranking_quality
from medsound.estimators.run import Run
from medsound.features.extractor import make_extractor

RATE = 2000
STETHOSCOPES = {"A": (25, 900), "B": (60, 500), "C": (20, 300)}


def heartbeats(seed, *, murmur, seconds=9):
    rng, sound = np.random.default_rng(seed), np.zeros((seconds + 2) * RATE)

    def add(at_s, length_s, low_hz, high_hz, level):
        colour = signal.butter(2, [low_hz, high_hz], "band", fs=RATE, output="sos")
        burst = signal.sosfilt(colour, rng.normal(size=(length := round(length_s * RATE))))
        sound[round(at_s * RATE) :][:length] += level * burst / burst.std() * np.hanning(length)

    period_s = rng.uniform(0.75, 1)
    for at_s in np.cumsum(rng.normal(period_s, 0.02, int(seconds / period_s))) - 0.6:
        add(at_s, 0.1, 30, 110, 0.2)
        add(at_s + 0.31, 0.08, 40, 140, 0.15)
        add(at_s + 0.09, 0.22, 100, 350, 0.02 * murmur)
    return sound[: seconds * RATE] + rng.normal(0, 0.002, seconds * RATE)


def heard_at(site, sound):
    return signal.sosfilt(
        signal.butter(1, STETHOSCOPES[site], "band", fs=RATE, output="sos"), sound
    )


def test_windows_cover_the_sound_and_pass_over_a_long_silence():
    tone = np.sin(np.arange(23 * RATE // 10, dtype=np.float32))
    found = windows(np.pad(tone, RATE), RATE, range_db=40, window_s=1)
    assert [end - start for start, end in found] == [RATE] * 3
    assert (found[0][0], found[-1][1]) == pytest.approx((RATE, RATE + len(tone)), abs=40)
    (short,) = windows(tone[:900], RATE, range_db=40, window_s=1)
    assert short == pytest.approx((0, 900), abs=40)
    gapped = windows(np.r_[tone, np.zeros(20 * RATE), tone], RATE, range_db=40, window_s=1)
    assert len(gapped) == 6


def test_a_clip_keeps_only_its_band():
    seconds = np.arange(16000, dtype=np.float32) / 16000
    low, middle, high = (np.sin(2 * np.pi * hz * seconds) for hz in (50, 440, 5000))
    clip = pad(low + middle + high, changed("pad", samples=16000, min_hz=70, max_hz=4000), 16000)
    assert clip.samples[1600:-1600] == pytest.approx(middle[1600:-1600], abs=0.01)


def test_the_beats_hear_a_murmur_and_not_the_stethoscope():
    def features(site, murmur):
        sound = heard_at(site, heartbeats(0, murmur=murmur))[: 5 * RATE].astype(np.float32)
        return make_extractor("beats", RATE, {})([Clip(sound, slice(None))])[0]

    plain = features("A", murmur=False)
    other, ill = abs(features("C", murmur=False) - plain), abs(features("A", murmur=True) - plain)
    assert other.max() < ill.max() / 4
    silence = [Clip(np.zeros(RATE // 2, np.float32), slice(None))]
    assert np.isfinite(make_extractor("beats", RATE, {})(silence)).all()


def test_classes_weigh_the_same_within_each_site_and_only_a_sites_own_rows_are_ranked():
    sites, labels = np.repeat([0, 1, 2], 20), np.r_[[1] * 16, [0] * 20, [1] * 4, [0] * 20]
    examples = Examples(np.zeros((60, 1)), labels, 2, np.ones(60), sites=sites)
    totals = pd.Series(examples.balanced().weights).groupby([sites, labels]).sum()
    assert totals[0, 0] / totals[0, 1] == pytest.approx(totals[1, 0] / totals[1, 1])
    assert totals[2, 0] < totals[0, 0] / 3
    assert ranking_quality(-sites[:, None].astype(float), examples) == 0.5


def test_damping_keeps_a_model_from_learning_what_a_channel_changes():
    rng, labels = np.random.default_rng(0), np.arange(200) % 2
    person, channel = np.eye(20)[0], np.r_[0, np.ones(19)]
    clean = rng.normal(size=(200, 20)) + 2.5 * np.outer(labels, person)
    learned, reversed_ = (clean + 3 * np.outer(has, channel) for has in (labels, 1 - labels))
    echoes = np.stack([learned, learned + 3 * np.outer(rng.normal(size=200), channel)])
    examples = Examples(learned.astype(np.float32), labels, 2, np.ones(200), echoes=echoes)

    def auc(damping):
        model = Tuned(regressions, replace(Tuned.Settings(), damping=damping))
        return roc_auc_score(labels, model.fit(examples, examples, Run()).margins(reversed_)[:, 0])

    assert auc(0) < 0.1 < 0.8 < auc(30)


def test_the_heart_preset_finds_a_murmur_at_a_site_that_it_never_met(tmp_path):
    rows = []
    for person in range(72):
        site = "ABC"[person % 3]
        ill = person // 3 < {"A": 16, "B": 12, "C": 8}[site]
        sound = heard_at(site, heartbeats(person, murmur=ill))
        rate = 2 * RATE if site == "A" else RATE
        path = encode(tmp_path / f"{person}.wav", signal.resample_poly(sound, rate, RATE), rate)
        rows.append((path, "abnormal" if ill else "normal", person, site))
    table = pd.DataFrame(rows, columns=["path", "label", "subject", "hospital"])
    table.to_csv(tmp_path / "t.csv", index=False)
    study = run_stages(new_study(tmp_path / "study", "heart", tmp_path / "t.csv", "jobs=1"))

    figures = metrics(study, "classification")["beats"]
    assert figures["subjects"] == 72
    assert figures["unseen_site_auc"] > 0.9
    assert len(artifact(study, "segment/segments.csv")) == 2 * 72
    assert "own_block_auc" in metrics(study, "disentanglement")["site"]
    final = artifact(study, "evaluate/final_fit.csv").query("model == 'beats'")[:4]
    scores = Model(study / "artifacts/export/beats").predict(final["recording"])["score"]
    assert scores.tolist() == pytest.approx(final["score"].tolist(), abs=2e-4)


def test_sites_that_differ_in_bandwidth_get_one(tmp_path, corpus):
    rows = pd.read_csv(corpus)[:24].assign(site=["phone"] * 8 + ["studio"] * 16)
    rows["path"] = [corpus.parent / path for path in rows["path"]]
    for row in range(8):
        narrow = resample(cough(row, rows["label"][row]), 48000, 8000)
        rows.loc[row, "path"] = encode(tmp_path / f"{row}.wav", resample(narrow, 8000, 48000))
    rows.to_csv(tmp_path / "t.csv", index=False)
    study = run_stages(new_study(tmp_path / "s", "cough", tmp_path / "t.csv", *SVM_ONLY, "jobs=1"))
    model = Model(study / "artifacts/export/svm")
    assert 3400 < model.card["pad"]["max_hz"] < 4000
    final = artifact(study, "evaluate/final_fit.csv").query("model == 'svm'")
    scores = model.predict(final["recording"])["score"]
    assert scores.tolist() == pytest.approx(final["score"].tolist(), abs=2e-4)


def test_without_a_site_column_agedr_takes_the_groups_that_the_audit_finds(tmp_path):
    rows = []
    for person in range(40):
        sound = heard_at("AC"[person % 2], heartbeats(person, murmur=person % 4 < 2))
        path = encode(tmp_path / f"{person}.wav", sound, RATE)
        rows.append((path, "abnormal" if person % 4 < 2 else "normal", person))
    pd.DataFrame(rows, columns=["path", "label", "subject"]).to_csv(tmp_path / "t.csv", index=False)
    study = new_study(tmp_path / "study", "heart", tmp_path / "t.csv", "jobs=1")
    units = artifact(run_stages(study), "split/units.csv")
    stethoscopes = units["subject"].astype(int) % 2
    assert (units.groupby(stethoscopes)["channel_group"].nunique() == 1).all()
    assert units["channel_group"].nunique() == 2
    assert "own_block_auc" in metrics(study, "disentanglement")["site"]

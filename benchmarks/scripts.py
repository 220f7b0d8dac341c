"""What a ten-line script reaches on a finished study's own recordings and folds.

python benchmarks/scripts.py STUDY voice|heart
"""

import argparse
import contextlib
from pathlib import Path

import librosa
import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import print_table

from medsound.audio.mono import read_samples
from medsound.audio.pad import Clip
from medsound.config import paths
from medsound.config.loading import load_params
from medsound.corpus.cohort import Cohort
from medsound.corpus.layout import audio_paths, data_location
from medsound.features.extractor import make_extractor


def praat_and_mfcc(sounds):
    """Pitch, four jitters, two shimmers, and the mean and spread of 13 MFCCs."""
    acoustic = make_extractor("acoustic", 16000, {})
    table = pd.DataFrame(map(acoustic.measure, sounds))
    return table.filter(regex="pitch|jitter|shimmer local|mfcc").to_numpy()


def whisper(sounds):
    """Of each recording as it is. The encoder can be shortened, so the longest goes first."""
    encoder = make_extractor("encoder", 16000, {"name": "openai/whisper-tiny", "layers": None})
    order = np.argsort([-len(samples) for samples in sounds])
    return np.vstack([encoder([Clip(sounds[n], slice(None))]) for n in order])[np.argsort(order)]


def band_statistics(sounds):
    options = {"sr": 2000, "n_fft": 128, "hop_length": 32, "n_mels": 24}
    levels = (librosa.power_to_db(librosa.feature.melspectrogram(y=s, **options)) for s in sounds)
    return np.array([np.percentile(bands, [10, 50, 90], axis=1).ravel() for bands in levels])


def regression(c):
    return make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(C=c, max_iter=2000))


SCRIPTS = {
    "voice": (16000, {praat_and_mfcc: regression(0.1), whisper: regression(0.003)}),
    "heart": (2000, {band_statistics: ExtraTreesClassifier(300, random_state=0)}),
}


def auc(cohort, inputs, model, parts):
    """Over people, with each of the `parts` left out in turn; the mean of the sites' own."""
    options = {"groups": parts, "cv": LeaveOneGroupOut(), "method": "predict_proba"}
    scores = cross_val_predict(model, inputs, cohort.labels, **options)[:, 1]
    people = pd.Series(scores).groupby([cohort.sites, cohort.labels, cohort.subjects]).mean()
    each = [roc_auc_score(own.index.get_level_values(1), own) for _, own in people.groupby(level=0)]
    return f"{np.mean(each):.2f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    parser.add_argument("sound", choices=SCRIPTS)
    given = parser.parse_args()
    rate, scripts = SCRIPTS[given.sound]
    with contextlib.chdir(given.study):
        params, cohort = load_params(paths.PARAMS), Cohort.load(paths.SPLIT)
        files = audio_paths(data_location(params), params.data.source, cohort.units["file"])
        sounds = [read_samples(Path(file), rate, "mix") for file in files]
    ways = {"AUC": cohort.units["fold"]} | (
        {"Unseen site": cohort.sites} if cohort.sites[0] else {}
    )
    rows = []
    for features, model in scripts.items():
        inputs = features(sounds)
        rows.append([features.__name__, *(auc(cohort, inputs, model, p) for p in ways.values())])
    print_table(["Script", *ways], rows)

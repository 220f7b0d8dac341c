"""A competent script from webm files to log-mels: PyAV, librosa, and joblib on all cores.

python benchmarks/log_mels.py FOLDER OUTPUT.npy
"""

import sys
from pathlib import Path

import av
import joblib
import librosa
import numpy as np

RATE, LENGTH, MARGIN, SHORTEST = 22050, 32360, 2205, 3300


def log_mels(file):
    with av.open(file) as container:
        frames = list(container.decode(audio=0))
    samples = np.hstack([frame.to_ndarray() for frame in frames]).mean(axis=0)
    samples = librosa.resample(samples, orig_sr=frames[0].sample_rate, target_sr=RATE)
    found = []
    for start, end in librosa.effects.split(samples, top_db=30):
        if end - start >= SHORTEST:
            clip = samples[max(0, start - MARGIN) : end + MARGIN][:LENGTH]
            clip = librosa.util.pad_center(clip, size=LENGTH)
            power = librosa.feature.melspectrogram(y=clip, sr=RATE, win_length=512, hop_length=512)
            found.append(librosa.power_to_db(power, ref=np.max).astype(np.float16))
    return found


if __name__ == "__main__":
    files = sorted(Path(sys.argv[1]).glob("*.webm"))
    results = joblib.Parallel(-1)(map(joblib.delayed(log_mels), files))
    np.save(sys.argv[2], [clip for clips in results for clip in clips])

"""Whether channels carry one sound, and so may be averaged."""

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

RATE = 8000
FRAME = 512  # 64 ms, so that the delay between two microphones hardly matters
BAND_EDGES = [0, 13, 26, 51, 102]  # in bins: 0, 200, 400, 800 and 1,600 Hz
PITCH_LAGS = slice(RATE // 500, RATE // 57)
MIN_HUM_FREE_BIN = 5  # 80 Hz

# Two microphones that hear one sound meet all three.
MIN_CORRELATION = 0.3  # of the waveforms, at the best delay and phase
MIN_SPECTROGRAM_LIKENESS = 0.75
MAX_BAND_DIFFERENCE_DB = 10  # An electroglottograph has the voice's pitch but not its formants.

SILENT_BELOW_DB = 30  # A channel this far below the loudest one adds nothing to the mean.
# A channel holds only background if it is weaker, unrelated, without a pitch and uneventful.
BACKGROUND_BELOW_DB = 6
MAX_BACKGROUND_CORRELATION = 0.2
MAX_BACKGROUND_PERIODICITY = 0.6


def channels_differ(channels: np.ndarray, rate: int) -> bool:
    """Whether some channel of an excerpt, shaped (channels, n), has a signal of its own."""
    if (channels == channels[0]).all():
        return False
    spectrograms = [_spectrogram(channel, rate) for channel in channels]
    loudest = max(spectrograms, key=lambda spectrogram: _energies(spectrogram).max())
    return not all(
        other is loudest or _same_sound(loudest, other) or _idle(other, loudest)
        for other in spectrograms
    )


def _same_sound(first: np.ndarray, second: np.ndarray) -> bool:
    # Weighting by frequency keeps a strong fundamental from deciding alone.
    weights = np.arange(first.shape[1], dtype=np.float32)
    a, b = abs(first) * weights, abs(second) * weights
    return bool(
        _correlation(first, second) > MIN_CORRELATION
        and (a * b).sum() > MIN_SPECTROGRAM_LIKENESS * np.sqrt((a * a).sum() * (b * b).sum())
        and np.ptp(_band_shares_db(first) - _band_shares_db(second)) < MAX_BAND_DIFFERENCE_DB
    )


def _idle(channel: np.ndarray, loudest: np.ndarray) -> bool:
    """Whether a channel is silent or holds only background, as the listener's side of a call."""
    energies = _energies(channel)
    below_db = 10 * np.log10(_energies(loudest).max() / energies.max())
    own_events_db = 10 * np.log10(energies.max() / np.median(energies))
    return bool(
        below_db > SILENT_BELOW_DB
        or (
            below_db > BACKGROUND_BELOW_DB
            and own_events_db < below_db + BACKGROUND_BELOW_DB
            and _correlation(loudest, channel) < MAX_BACKGROUND_CORRELATION
            and _periodicity(channel) < MAX_BACKGROUND_PERIODICITY
        )
    )


def _spectrogram(samples: np.ndarray, rate: int) -> np.ndarray:
    """Complex, shaped (frames, bins), and the same whatever the offset."""
    slow = soxr.resample(samples - samples.mean(), rate, RATE, "LQ")
    frames = sliding_window_view(np.pad(slow, FRAME // 2), FRAME)[:: FRAME // 2]
    return np.fft.rfft(frames * np.hanning(FRAME))


def _energies(spectrogram: np.ndarray) -> np.ndarray:
    return np.square(abs(spectrogram)).sum(axis=1) + 1e-20


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    by_delay = np.fft.ifft((first * second.conj()).sum(axis=0), 2 * FRAME, norm="forward")
    return abs(by_delay).max() / np.sqrt(_energies(first).sum() * _energies(second).sum())


def _band_shares_db(spectrogram: np.ndarray) -> np.ndarray:
    """Each band's share of the power. Shares under a thousandth count as equal."""
    bands = np.add.reduceat(np.square(abs(spectrogram)).sum(axis=0), BAND_EDGES)
    return 10 * np.log10(bands / bands.sum() + 1e-3)


def _periodicity(spectrogram: np.ndarray) -> float:
    """The autocorrelation at the best pitch of a voice, with hum and rumble played down."""
    power = np.square(abs(spectrogram)).sum(axis=0) * np.arange(spectrogram.shape[1]) + 1e-20
    power[:MIN_HUM_FREE_BIN] = 0
    by_lag = np.fft.irfft(power)
    return by_lag[PITCH_LAGS].max() / by_lag[0]

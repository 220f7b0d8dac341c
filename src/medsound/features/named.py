"""The named measures of a recording. Each name is legal in R and SPSS, and ends in its unit."""

from typing import NamedTuple

OCTAVES_HZ = (31, 63, 125, 250, 500, 1000, 2000, 4000, 8000)
SHORTEST_FOR_RHYTHM_S = 3


class Measure(NamedTuple):
    label: str
    unit: str
    meaning: str


RECORDING = {
    "duration_s": Measure("Recording length", "s", "The length of the whole recording."),
    "level_dbfs": Measure("Level", "dBFS", "Its loudest level, which depends on the gain."),
    "segments_n": Measure("Number of segments", "count", "Its segments, such as coughs."),
    "segment_s": Measure("Segment length", "s", "Their mean length, without margins."),
}
VOICE = {
    "voiced_pct": Measure("Voiced share", "%", "The frames in which Praat finds a pitch."),
    "f0_median_hz": Measure("Pitch", "Hz", "Praat's median fundamental frequency."),
    "f0_mean_hz": Measure("Mean pitch", "Hz", "Praat's mean fundamental frequency."),
    "f0_sd_hz": Measure("Pitch spread", "Hz", "Its standard deviation."),
    "jitter_local_pct": Measure("Jitter", "%", "Praat's jitter (local)."),
    "jitter_abs_us": Measure("Jitter, absolute", "microseconds", "Its jitter (local, absolute)."),
    "jitter_rap_pct": Measure("Jitter, RAP", "%", "Praat's jitter (rap)."),
    "jitter_ppq5_pct": Measure("Jitter, PPQ5", "%", "Praat's jitter (ppq5)."),
    "shimmer_local_pct": Measure("Shimmer", "%", "Praat's shimmer (local)."),
    "shimmer_local_db": Measure("Shimmer in dB", "dB", "Praat's shimmer (local, dB)."),
    "shimmer_apq3_pct": Measure("Shimmer, APQ3", "%", "Praat's shimmer (apq3)."),
    "shimmer_apq5_pct": Measure("Shimmer, APQ5", "%", "Praat's shimmer (apq5)."),
    "shimmer_apq11_pct": Measure("Shimmer, APQ11", "%", "Praat's shimmer (apq11)."),
    "hnr_db": Measure("Harmonics-to-noise ratio", "dB", "Praat's mean harmonicity (cc)."),
}
SPECTRUM = {
    "peak_hz": Measure(
        "Strongest frequency",
        "Hz",
        "The peak of the mean power spectrum, which runs from 20 Hz to 45% of the sample rate.",
    ),
    "centroid_hz": Measure("Spectral centroid", "Hz", "Its centre of gravity, by power."),
    "spread_hz": Measure("Spectral spread", "Hz", "Its standard deviation about that centre."),
    "rolloff_hz": Measure("Spectral roll-off", "Hz", "85% of the power lies below this."),
    "flatness_db": Measure("Spectral flatness", "dB", "Geometric over arithmetic mean power."),
    "slope_db_octave": Measure("Spectral slope", "dB/octave", "A line through the octave bands."),
    **{
        f"octave_{hz}hz_db": Measure(
            f"Octave at {hz:,} Hz", "dB", f"The power in the octave at {hz} Hz, against all of it."
        )
        for hz in OCTAVES_HZ
    },
}
ENVELOPE = {
    "crossings_per_s": Measure("Zero crossings", "1/s", "How often the waveform changes sign."),
    "crest_db": Measure("Crest factor", "dB", "The highest sample against the RMS."),
    "rise_ms": Measure("Rise time", "ms", "From 20 dB under the loudest moment up to it."),
    "decay_ms": Measure("Decay time", "ms", "From the loudest moment down by 20 dB."),
    "level_range_db": Measure("Range of level", "dB", "The 95th less the 25th percentile."),
    "rhythm_per_min": Measure(
        "Rhythm",
        "1/min",
        "The rate, from 40 to 200, at which the loudness best repeats, as with a heart's beat. "
        f"It needs clips of {SHORTEST_FOR_RHYTHM_S} s.",
    ),
    "regularity_r": Measure("Regularity", "correlation", "How well it repeats at that rate."),
}
MEASURES = RECORDING | VOICE | SPECTRUM | ENVELOPE

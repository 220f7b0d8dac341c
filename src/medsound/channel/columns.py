"""The columns of the vector that `measure_channel` gives. They are the same at every rate."""

import itertools

import numpy as np

BAND_EDGES_HZ = np.append(np.arange(20, 120, 20), 120 * 2 ** (np.arange(33) / 4))
BANDS_HZ = np.sqrt(BAND_EDGES_HZ[:-1] * BAND_EDGES_HZ[1:])
MIDDLE_BANDS = slice(5, 16)  # 120 to 800 Hz, which every recorder keeps
SHAPE_STEP = 3
LOW_EDGES_HZ = np.array([2, 8, 16, 24, 32, 40, 50, 60])
TONE_EDGES_HZ = np.array([70, 250, 500, 1000, 2000, 4000, 8000, 16000, 48000])
HOLE_EDGES_HZ = np.array([2000, 4000, 8000, 16000])
RIPPLE_EDGES_HZ = np.array([1000, 6000, 16000])
FLOOR_RIPPLE_EDGES_HZ = np.array([200, 900])
MAINS_HZ = (50, 60)
# How far samples pile up near the peak without clipping, in a passing sound and in a steady one.
NATURAL_PILES = np.array([3, 10])

# Levels are in dB below full scale, and those of bands are for 1 Hz of the band.
WIDTHS = {
    "pause_levels": len(BANDS_HZ),  # the spectrum of the quietest moments away from all events
    "pause_colour": len(BANDS_HZ),  # each of its bands, over the bands around it
    "pause_shape": len(BANDS_HZ[::SHAPE_STEP]),  # wider bands, over the middle of the spectrum
    "pause_depth": 1,  # how far the peak lies above those moments
    "floor_levels": len(BANDS_HZ),  # the same four, for the quietest moments anywhere
    "floor_colour": len(BANDS_HZ),
    "floor_shape": len(BANDS_HZ[::SHAPE_STEP]),
    "floor_depth": 1,
    "muted": 1,  # 1 if digital silence comes between sounds
    "low": len(LOW_EDGES_HZ) - 1,
    "hum": len(MAINS_HZ),  # how far the line stands above the spectrum around it
    "hum_harmonics": len(MAINS_HZ),
    "tone": len(TONE_EDGES_HZ) - 1,  # likewise, for the strongest line in each range
    "lone_tone": len(TONE_EDGES_HZ) - 1,  # how far it stands above the other lines
    "cliff_hz": 1,  # where the spectrum ends abruptly, or else half of the rate
    "fade_hz": 1,  # where it has fallen by more than a cough's does by itself
    "holes": len(HOLE_EDGES_HZ) - 1,
    "peak": 1,
    "clipping": len(NATURAL_PILES),
    "ripple": len(RIPPLE_EDGES_HZ) - 1,
    "floor_ripple": len(FLOOR_RIPPLE_EDGES_HZ) - 1,
    "treble": 1,  # This and the next are the person, and only tell the kind of sound.
    "swing": 1,
}
_ENDS = list(itertools.accumulate(WIDTHS.values()))
COLUMNS = {
    name: np.arange(end - WIDTHS[name], end) for name, end in zip(WIDTHS, _ENDS, strict=True)
}
WIDTH = _ENDS[-1]

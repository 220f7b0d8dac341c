"""Differences in the person, for `planting`. Each leaves the background and the bandwidth alone."""

import itertools

import numpy as np
from scipy import fft, ndimage, signal

from medsound.audio.segment import silence

VOICE_HZ = (70, 6000)


def by_strength(strength, weak, middling, strong):
    return {1: weak, 2: middling, 3: strong}[strength]


def rms(samples):
    return np.sqrt(np.mean(np.square(samples))) + 1e-12


def filtered(samples, rate, gain_at):
    """Through a filter without delay, whose gain is a function of the frequency in Hz."""
    size = fft.next_fast_len(len(samples) + rate // 10, real=True)
    gains = gain_at(fft.rfftfreq(size, 1 / rate))
    return fft.irfft(fft.rfft(samples, size) * gains, size)[: len(samples)]


def noise(length, rate, gain_at, rng):
    coloured = filtered(rng.standard_normal(length), rate, gain_at)
    return coloured / rms(coloured)


def bump(hz, centre_hz, octaves, gain_db):
    distance = np.log2(np.maximum(hz, 1) / centre_hz) / octaves
    return 10 ** (gain_db / 20 * np.exp(-0.5 * distance**2))


def band(low_hz, high_hz, order=8):
    return lambda hz: 1 / (1 + (low_hz / np.maximum(hz, 1)) ** order + (hz / high_hz) ** order)


def _gain(strength, rng, *levels_db):
    return 10 ** ((by_strength(strength, *levels_db) + rng.normal(0, 2)) / 20)


def _mix_in(samples, start, sound):
    """Add a sound in place, as far as it fits."""
    place = samples[start : start + len(sound)]
    place += sound[: len(place)]


def _coughs(samples, rate):
    return silence(samples, rate, range_db=40, dip_db=20)


def _added_to_coughs(samples, rate, addition_to):
    changed = samples.copy()
    for start, end in _coughs(samples, rate):
        addition = addition_to(samples[start:end])
        _mix_in(changed, start, addition * signal.windows.tukey(len(addition), 0.1))
    return changed


def cough_resonance(samples, rate, strength, rng):
    centre_hz, gain_db = 1800 * rng.lognormal(0, 0.05), by_strength(strength, 6, 12, 18)

    def ringing(cough):
        return filtered(cough, rate, lambda hz: bump(hz, centre_hz, 0.2, gain_db) - 1)

    changed = _added_to_coughs(samples, rate, ringing)
    # The coughs stay about as loud as they were.
    ratio = rms(samples) / rms(changed)
    return _added_to_coughs(changed, rate, lambda cough: (ratio - 1) * cough)


def wheeze(samples, rate, strength, rng):
    pitch_hz, level = rng.uniform(500, 700), _gain(strength, rng, -14, -7, 0)

    def whistle(cough):
        glide = pitch_hz * rng.lognormal(0, 0.02) * np.linspace(1.04, 0.96, len(cough))
        turns = 2 * np.pi * np.cumsum(glide) / rate
        return (
            (np.sin(turns) + 0.4 * np.sin(2 * turns)) * np.hanning(len(cough)) * rms(cough) * level
        )

    return _added_to_coughs(samples, rate, whistle)


def wet_coughs(samples, rate, strength, rng):
    level = _gain(strength, rng, -10, -3, 3)

    def bubbling(cough):
        flutter = np.sin(np.pi * rng.uniform(15, 30) * np.arange(len(cough)) / rate) ** 2
        low = noise(len(cough), rate, band(130, 400), rng)
        return low * flutter * np.hanning(len(cough)) * rms(cough) * level * 2

    return _added_to_coughs(samples, rate, bubbling)


def longer_coughs(samples, rate, strength, rng):
    """Each cough goes on for longer, as noise with its own spectrum."""
    extra_s = by_strength(strength, 0.08, 0.18, 0.35) * rng.lognormal(0, 0.15)

    def tail(cough):
        length = fft.next_fast_len(len(cough) + round(extra_s * rate), real=True)
        spectrum = abs(fft.rfft(cough * signal.windows.tukey(len(cough), 0.1), length))
        hiss = fft.irfft(spectrum * np.exp(2j * np.pi * rng.random(len(spectrum))), length)
        return hiss / rms(hiss) * rms(cough) * 0.5 * np.sin(np.linspace(0, np.pi, length))

    return _added_to_coughs(samples, rate, tail)


def breaths(samples, rate, strength, rng):
    """A breath in each pause that has room for one."""
    coughs, changed = _coughs(samples, rate), samples.copy()
    level = max(rms(samples[a:b]) for a, b in coughs) * _gain(strength, rng, -32, -24, -17)
    edges = [0, *itertools.chain(*coughs), len(samples)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        length = min(round(0.8 * (end - start)), round(rng.uniform(0.4, 0.9) * rate))
        if length > 0.08 * rate:
            breath = noise(length, rate, band(400, 2500, 4), rng) * np.hanning(length) * level
            _mix_in(changed, end - length if start == 0 else start + length // 10, breath)
    return changed


def _in_the_voice(samples, rate, change):
    """Change the voice's own band, and keep its level and all that lies under and over it."""
    own = band(VOICE_HZ[0], min(VOICE_HZ[1], 0.45 * rate), 16)
    voice = filtered(samples, rate, own)
    changed = change(voice)
    change = filtered(changed * rms(voice) / rms(changed) - voice, rate, own)
    # A filter rings, but no voice reaches into the digital silence with which a recorder starts.
    return samples + change * np.maximum.accumulate(samples != samples[0])


def _delayed(voice, delays):
    return ndimage.map_coordinates(voice, [np.arange(len(voice)) - delays], order=5, mode="mirror")


def breathiness(samples, rate, strength, rng):
    """Noise that follows the voice's loudness, with gentle skirts that reach far above it."""
    power = np.square(filtered(samples, rate, band(*VOICE_HZ, 2)))
    loudness = np.sqrt(abs(ndimage.uniform_filter1d(power, round(0.02 * rate))))
    air = noise(len(samples), rate, band(900, min(4500, 0.4 * rate), 5), rng)
    return samples + air * loudness * _gain(strength, rng, -28, -20, -12)


def tremor(samples, rate, strength, rng):
    hz, depth = rng.uniform(4, 7), by_strength(strength, 0.15, 0.3, 0.55) * rng.lognormal(0, 0.15)
    wave = np.sin(2 * np.pi * hz * np.arange(len(samples)) / rate + rng.uniform(0, 7))
    delays = wave * 0.08 * depth * rate / (2 * np.pi * hz)
    return _in_the_voice(samples, rate, lambda voice: _delayed(voice, delays) * (1 + depth * wave))


def jitter(samples, rate, strength, rng):
    size_s = by_strength(strength, 4e-5, 1e-4, 2.5e-4) * rng.lognormal(0, 0.15)
    delays = noise(len(samples), rate, band(10, 60), rng) * size_s * rate
    return _in_the_voice(samples, rate, lambda voice: _delayed(voice, delays))


def subharmonics(samples, rate, strength, rng):
    """A rough voice, in which every second period is weaker."""
    power = abs(fft.rfft(samples, 2 * len(samples))) ** 2
    period = rate // 400 + np.argmax(fft.irfft(power)[rate // 400 : rate // 75])
    depth = by_strength(strength, 0.1, 0.25, 0.5) * rng.lognormal(0, 0.15)
    wave = np.sin(np.pi * np.arange(len(samples)) / period)
    return _in_the_voice(samples, rate, lambda voice: voice * (1 + depth * wave))


def formant_shift(samples, rate, strength, rng):
    ratio = by_strength(strength, 1.06, 1.13, 1.25) * rng.lognormal(0, 0.015)
    grid_hz, power = signal.welch(samples, rate, nperseg=rate // 250, nfft=rate // 10)
    levels = np.log(power + 1e-20) / 2

    def moved(hz):
        change = np.interp(hz / ratio, grid_hz, levels) - np.interp(hz, grid_hz, levels)
        return np.exp(change * band(300, 3500)(hz))

    return _in_the_voice(samples, rate, lambda voice: filtered(voice, rate, moved))


def _phases(samples, rate):
    """The spans between heart sounds, as systoles (the shorter) and diastoles, and their level."""
    power = np.square(filtered(samples, rate, band(25, 200)))
    envelope = np.sqrt(ndimage.gaussian_filter1d(power, 0.015 * rate))
    height = 0.3 * np.percentile(envelope, 95)
    peaks, _ = signal.find_peaks(envelope, height, distance=0.2 * rate)
    spans, lengths = list(itertools.pairwise(peaks)), np.diff(peaks)
    longest_systole = min(np.median(lengths), 0.42 * rate) if spans else 0
    systoles = [(a, b) for a, b in spans if b - a <= longest_systole]
    diastoles = [(a, b) for a, b in spans if b - a > longest_systole]
    return systoles, diastoles, np.median(envelope[peaks])


def _murmur(samples, rate, spans, level, colour, rng):
    changed = samples.copy()
    for start, end in spans:
        hiss = noise(end - start, rate, colour, rng) * signal.windows.tukey(end - start, 0.6)
        _mix_in(changed, start, hiss * level)
    return changed


def systolic_murmur(samples, rate, strength, rng):
    systoles, _, level = _phases(samples, rate)
    level *= _gain(strength, rng, -22, -14, -6)
    return _murmur(samples, rate, systoles, level, band(100, 350), rng)


def diastolic_murmur(samples, rate, strength, rng):
    _, diastoles, level = _phases(samples, rate)
    early = [(start, start + (end - start) * 6 // 10) for start, end in diastoles]
    level *= _gain(strength, rng, -22, -14, -6)
    return _murmur(samples, rate, early, level, band(150, 450), rng)


def third_sound(samples, rate, strength, rng):
    _, diastoles, level = _phases(samples, rate)
    changed, length = samples.copy(), round(0.08 * rate)
    thud = np.sin(2 * np.pi * rng.uniform(35, 55) * np.arange(length) / rate) * np.hanning(length)
    thud *= level * _gain(strength, rng, -3, 3, 9)
    for start, _ in diastoles:
        _mix_in(changed, start + round(0.11 * rate), thud)
    return changed


def split_sound(samples, rate, strength, rng):
    """Each second sound is heard twice."""
    _, diastoles, _ = _phases(samples, rate)
    changed, half = samples.copy(), round(0.04 * rate)
    own = filtered(samples, rate, band(25, 250))
    delay = round(by_strength(strength, 0.03, 0.05, 0.08) * rng.lognormal(0, 0.1) * rate)
    for start, _ in diastoles:
        if start >= half:
            sound = own[start - half : start + half] * np.hanning(2 * half)
            _mix_in(changed, start - half + delay, sound)
    return changed


def irregular_rhythm(samples, rate, strength, rng):
    """Beats come early: a piece is cut from each diastole, and the cut is faded over."""
    _, diastoles, _ = _phases(samples, rate)
    changed, fade = samples, np.linspace(0, np.pi / 2, round(0.04 * rate))
    turn = np.pi / 2 * np.sin(fade) ** 2
    for start, end in reversed(diastoles):
        cut = round((end - start) * rng.uniform(0, by_strength(strength, 0.2, 0.35, 0.5)))
        left = (start + end - cut - len(fade)) // 2
        before, after = changed[: left + len(fade)], changed[left + cut :]
        join = before[left:] * np.cos(turn) + after[: len(fade)] * np.sin(turn)
        changed = np.concatenate([before[:left], join, after[len(fade) :]])
    return changed

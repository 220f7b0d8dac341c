"""Which fingerprints hold the same take, found without comparing each with each.

Short patches of all fingerprints are sorted by their bits, which puts a patch beside its copy.
Neighbours that look alike propose two recordings and an offset, and the two are then compared
wherever they overlap.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from medsound.audio.fingerprint import BANDS, CLEAR, FRAME_S, LOUD, SIGNS, agreement
from medsound.parallel import progress

# Searching. A patch is eight bands of five frames, and there is one sort for each first band.
PATCH_FRAMES = range(0, 10, 2)
FIRST_BANDS = (*range(0, BANDS - 8, 3), BANDS - 9)
MIN_CLEAR_IN_PATCH = 8
# Neighbours are screened on ever more frames: which ones, the least similarity, the fewest bits.
SCREENS = ((range(1, 10, 4), 0.5, 8), (range(-8, 18), 0.6, 50))
GAP_FRAMES = 18  # between recordings, so that no patch or screen reaches the next
PAIRS_AT_ONCE = 2**16
OFFSETS_TRIED = 3
MAX_PARTNERS = 12

# Deciding.
MIN_SIMILARITY = 0.65
MIN_EVIDENCE = 22  # Two of 1,004 real vowels reached 15, by gliding in pitch alike.
MIN_FRAMES, MIN_BITS_IN_FRAME = 15, 2  # more frames than the two ends of a buzz give
MIN_OVERLAP_SHARE, LONG_OVERLAP_BITS = 0.5, 1500
MIN_SHARE_COMPARED = 0.3
PART_FRAMES, UNRELATED_SIMILARITY = 10, 0.35
MAX_UNRELATED_SHARE, MAX_UNRELATED_LOUD_SHARE = 0.15, 0.08
REPEAT_LAGS = range(5, 125)  # up to the 2 s between the beats of a slow heart
REPEAT_FRAMES = 500
MAX_MISMATCH_RATIO = 0.6  # of the mismatch between two copies to that between two periods
EXACT_REPEAT = 0.95  # Periods that fall between frames keep even an exact repeat under 1.

Proposal = tuple[
    int, int, int
]  # two recordings, and the frame of the first where the second starts


class Match(NamedTuple):
    first: int
    second: int  # always after `first`
    offset_s: float  # where the second starts, counted from the start of the first
    similarity: float  # 1 for the same sound, and about 0 for unrelated sounds


def find_matches(fingerprints: Sequence[np.ndarray], known: int = 0) -> list[Match]:
    """The pairs of near copies, but for those within the first `known` fingerprints."""
    found: dict[tuple[int, int], tuple[float, int]] = {}
    proposals, tried = set(_proposals(fingerprints)), set[Proposal]()
    while proposals:
        for first, second, offset in proposals:
            if score := similarity(fingerprints[first], fingerprints[second], offset):
                found[first, second] = max((score, offset), found.get((first, second), (0, 0)))
        tried |= proposals
        proposals = set(_through_partners(found)) - tried
    return [
        Match(first, second, round(offset * FRAME_S, 3), round(score, 3))
        for (first, second), (score, offset) in sorted(found.items())
        if second >= known
    ]


def similarity(first: np.ndarray, second: np.ndarray, offset: int) -> float:
    """How alike two fingerprints are with the second `offset` frames later; 0 unless copies."""
    ours, theirs = first[max(offset, 0) :], second[max(-offset, 0) :]
    ours, theirs = ours[: len(theirs)], theirs[: len(ours)]
    agreeing, compared = agreement(ours, theirs)
    if np.count_nonzero(compared >= MIN_BITS_IN_FRAME) < MIN_FRAMES:
        return 0
    bits = compared.sum()
    score = agreeing.sum() / bits
    if score < MIN_SIMILARITY:
        return 0

    # A shared background is not enough: the loud frames must agree too, and not meet silence.
    loud = (ours[:, SIGNS] | theirs[:, SIGNS]) >= LOUD
    expected = MIN_SHARE_COMPARED * np.maximum(_clear_bits(ours), _clear_bits(theirs))
    score = min(score, agreeing[loud].sum() / max(np.maximum(compared, expected)[loud].sum(), 1))
    # The fewer the bits, the better they must agree.
    if score < max(MIN_SIMILARITY, np.tanh(MIN_EVIDENCE / np.sqrt(bits))):
        return 0

    # A shared jingle can outweigh a short cough, so nearly every part must agree by itself.
    if (
        _unrelated_share(agreeing, compared) > MAX_UNRELATED_SHARE
        or _unrelated_share(agreeing[loud], compared[loud]) > MAX_UNRELATED_LOUD_SHARE
    ):
        return 0

    # A jingle that ends one recording and starts another is a small part of both.
    overlap_share = max(
        _clear_bits(part).sum() / _clear_bits(whole).sum()
        for part, whole in ((ours, first), (theirs, second))
    )
    if overlap_share < MIN_OVERLAP_SHARE and bits < LONG_OVERLAP_BITS:
        return 0

    # Hums and regular beats are as like their own next period as they are like each other.
    repeating = min(_self_similarity(ours, loud), _self_similarity(theirs, loud))
    return float(score) if 1 - score < MAX_MISMATCH_RATIO * (EXACT_REPEAT - repeating) else 0


def _clear_bits(frames: np.ndarray) -> np.ndarray:
    return np.bitwise_count(frames[:, CLEAR])


def _unrelated_share(agreeing: np.ndarray, compared: np.ndarray) -> float:
    """The share of the compared bits that lies in parts which hardly agree."""
    cuts = np.arange(0, len(compared), PART_FRAMES)
    part_agreeing, part_bits = np.add.reduceat([agreeing, compared], cuts, axis=1)
    return part_bits[part_agreeing < UNRELATED_SIMILARITY * part_bits].sum() / part_bits.sum()


def _self_similarity(frames: np.ndarray, loud: np.ndarray) -> float:
    """The highest similarity of the loud frames to those a fixed time later."""
    rows = np.flatnonzero(loud)[:REPEAT_FRAMES]
    padded = np.pad(frames, [(0, REPEAT_LAGS.stop), (0, 0)])
    agreeing, compared = agreement(frames[rows], padded.take(np.add.outer(REPEAT_LAGS, rows), 0))
    enough = max(MIN_SHARE_COMPARED * _clear_bits(frames[rows]).sum(), 1)
    return float(np.max(agreeing.sum(axis=1) / np.maximum(compared.sum(axis=1), enough)))


def _proposals(fingerprints: Sequence[np.ndarray]) -> Iterator[Proposal]:
    """For each two recordings with patches alike, the offsets that most of those patches give."""
    gap = np.zeros((GAP_FRAMES, 2), np.uint32)
    frames = np.concatenate([gap, *(part for one in fingerprints for part in (one, gap))])
    starts = np.cumsum([GAP_FRAMES, *(len(one) + GAP_FRAMES for one in fingerprints)])
    counted = []
    for band in progress(FIRST_BANDS, "near copies"):
        places = _alike_neighbours(frames, _sorted_patches(frames, band))
        owners = np.searchsorted(starts, places, "right") - 1
        within = places - starts[owners]
        votes = np.column_stack([owners, within[:, 0] - within[:, 1]])
        counted.append(np.unique(votes[owners[:, 0] != owners[:, 1]], axis=0, return_counts=True))

    totals: dict[tuple[int, int], Counter[int]] = defaultdict(Counter)
    for votes, counts in counted:
        for (first, second, offset), count in zip(votes.tolist(), counts.tolist(), strict=True):
            totals[first, second][offset] += count
    for (first, second), offsets in totals.items():
        yield from ((first, second, offset) for offset, _ in offsets.most_common(OFFSETS_TRIED))


def _sorted_patches(frames: np.ndarray, first_band: int) -> np.ndarray:
    """The frames at which patches with enough clear bits start, in the order of their signs."""
    signs, clear = (frames >> first_band).astype(np.uint8).T
    count = len(frames) - PATCH_FRAMES[-1]
    clear_bits = sum(np.bitwise_count(clear[frame : frame + count]) for frame in PATCH_FRAMES)
    places = np.flatnonzero((clear_bits >= MIN_CLEAR_IN_PATCH) & (clear[:count] != 0))
    keys = np.zeros(len(places), np.uint64)
    for frame in PATCH_FRAMES:
        keys <<= 8
        keys |= signs[frame:][places]
    # With each place in its key's low bits, one plain sort does, which is faster than `argsort`.
    low_bits = np.uint64(2 ** count.bit_length() - 1)
    keys <<= 64 - 8 * len(PATCH_FRAMES)
    keys &= ~low_bits
    keys |= places.view(np.uint64)
    keys.sort()
    keys &= low_bits
    return keys.view(np.int64)


def _alike_neighbours(frames: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The neighbours among `places` that pass the screens, in rows of two, the lower first."""
    alike = [np.zeros((0, 2), np.int64)]
    for start in range(0, len(places), PAIRS_AT_ONCE):
        block = places[start : start + PAIRS_AT_ONCE + 1]
        pairs = np.stack([block[:-1], block[1:]])
        for around, least_similarity, fewest_bits in SCREENS:
            ours, theirs = (frames.take(np.add.outer(around, side), 0) for side in pairs)
            agreeing, compared = (part.sum(0, np.int16) for part in agreement(ours, theirs))
            pairs = pairs[:, (agreeing >= least_similarity * compared) & (compared >= fewest_bits)]
        alike.append(np.sort(pairs.T))
    return np.concatenate(alike)


def _through_partners(found: dict[tuple[int, int], tuple[float, int]]) -> Iterator[Proposal]:
    """Two copies of one recording, which a third may have kept from being neighbours."""
    partners = defaultdict(list)
    for (first, second), (_, offset) in found.items():
        partners[first].append((second, offset))
        partners[second].append((first, -offset))
    for group in partners.values():
        if len(group) <= MAX_PARTNERS:  # A crowd is linked already, and its pairs are too many.
            for (first, first_start), (second, second_start) in combinations(sorted(group), 2):
                if (first, second) not in found:
                    yield from ((first, second, second_start - first_start + e) for e in (-1, 0, 1))

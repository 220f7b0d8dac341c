"""Stretches of samples."""

Span = tuple[int, int]  # the first sample, and one past the last


def merged(spans: list[Span]) -> list[Span]:
    """Sorted spans, with those that overlap joined."""
    joined: list[Span] = []
    for start, end in spans:
        overlaps = joined and start < joined[-1][1]
        joined.append((joined.pop()[0] if overlaps else start, end))
    return joined

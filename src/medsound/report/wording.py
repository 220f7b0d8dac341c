"""The parts that the report's sentences are made of."""

from typing import Any, NamedTuple

from medsound.corpus.covariates import FILE_PROPERTIES

Figures = dict[str, Any]


class Finding(NamedTuple):
    tone: str  # good, warning, neutral, or caveat for what must be read first
    headline: str
    detail: str


Named = tuple[str, Finding]  # with an id that stays the same from study to study


def interval(figures: Figures, name: str, *, signed: bool = False) -> str:
    value, low, high = (
        f"{round(figures[name + end], 2) + 0:{'+' if signed else ''}.2f}".replace("-", "\u2212")
        for end in ("", "_low", "_high")
    )
    return f"{value} (95% interval {low} to {high})"


def listing(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def quoted(name: str) -> str:
    return f"\u201c{name}\u201d"


def covariate(name: str) -> str:
    return f"the {name}" if name in FILE_PROPERTIES else f"the column {quoted(name)}"


def people_in(figures: Figures) -> str:
    """Without ids, nobody may call them subjects."""
    return "subjects" if "subjects" in figures else "recordings"

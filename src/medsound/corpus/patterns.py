"""Patterns that read columns out of paths, such as `{label}/{subject}_{sound}.wav`."""

import re
import unicodedata

from medsound.errors import UserError

# A column may state what it holds after a colon, as a regular expression with braces of its own.
_PIECE = re.compile(r"(\{(?:[^{}]|\{[\d,]+\})+\}|\*\*[/\\]|\*+)")


def is_pattern(text: str) -> bool:
    return bool(_PIECE.search(text))


class PathPattern:
    """`{name}` is a column, `*` is any text within one name, and `**/` is any number of folders.

    Case does not matter. A column that occurs twice must have the same text in both places.
    """

    def __init__(self, text: str, param: str) -> None:
        self.text, self.param = text, param
        self.pieces = _PIECE.split(re.sub(r"^\.[/\\]", "", unicodedata.normalize("NFC", text)))
        named = [_column(piece)[0] for piece in self.pieces[1::2] if piece[0] == "{"]
        self.columns = list(dict.fromkeys(named))
        if "" in named or any({"{", "}"} & set(piece) for piece in self.pieces[::2]):
            raise UserError(f"{param} is '{text}', but every pair of braces must hold a name.")
        try:
            self.readings = [self._compile(greedy=False), self._compile(greedy=True)]
        except re.error as error:
            raise UserError(
                f"{param} is '{text}', where a colon is followed by no valid regular expression "
                f"({error.msg})."
            ) from None

    def read(self, path: str) -> dict[str, str] | None:
        """The columns that `path` holds, or None if it does not match."""
        path = unicodedata.normalize("NFC", path)
        first, second = (self._values(reading.fullmatch(path)) for reading in self.readings)
        if first and second and first != second:
            name = next(name for name in first if first[name] != second[name])
            raise UserError(
                f"'{path}' fits {self.param} in two ways: its {name} could be '{first[name]}' or "
                f"'{second[name]}'. Say what a column holds after a colon, as in "
                f"{{{name}:[^_]+}} for no underscore, or {{sound:a|i|u}} for one of a few values."
            )
        return first

    def _values(self, match: re.Match[str] | None) -> dict[str, str] | None:
        if match is None:
            return None
        return {name: (match[f"c{n}"] or "").strip() for n, name in enumerate(self.columns)}

    def _compile(self, *, greedy: bool) -> re.Pattern[str]:
        """Columns take as little or as much as they can, but leave what is spare to a `*`."""
        parts, seen = [], set()
        for position, piece in enumerate(self.pieces):
            if position % 2 == 0:
                parts.append(re.escape(piece.replace("\\", "/")))
            elif piece[0] == "*":
                parts.append("[^/]*" if piece[-1] == "*" else "(?:[^/]*/)*")
            else:
                name, holds = _column(piece)
                group = f"c{self.columns.index(name)}"
                rest = re.split(r"[/\\]", "".join(self.pieces[position + 1 :]))[0]
                holds = holds or ("[^/]+" if greedy and "*" not in rest else "[^/]+?")
                parts.append(f"(?P={group})" if name in seen else f"(?P<{group}>{holds})")
                seen.add(name)
        return re.compile("".join(parts), re.IGNORECASE)


def _column(piece: str) -> tuple[str, str]:
    """The name in `{name:expression}`, and the expression if there is one."""
    name, _, holds = piece[1:-1].partition(":")
    return name.strip(), holds.strip()

"""The `--set` options that would mend what stopped `medsound init`."""

import re

EXAMPLES = {
    "data.audio": ["FOLDER"],
    "data.pattern": ["{label}/{subject}_{sound}.wav"],
    "data.tables": ["{site}/TABLE.csv"],
    "data.header": ["[path, label]"],
    "data.wide": ["[COLUMN, COLUMN]"],
    "data.encoding": ["cp1252"],
    "data.columns.path": ["COLUMN"],
    "data.columns.label": ["COLUMN"],
    "data.columns.subject": ["COLUMN"],
    "data.columns.site": ["COLUMN", "none"],
    "data.columns.sound": ["COLUMN", "none"],
    "data.positive": ["LABEL"],
    "data.classes": ["[LABEL, LABEL]"],
    "data.covariates": ["[COLUMN, COLUMN]"],
    "data.types": ["{COLUMN: category}"],
    "data.missing": ["[CODE]"],
    "split.folds": ["3"],
}
_PARAM = re.compile(r"\b((?:data|split)(?:\.[a-z_]+)+)(?: to (none|\{[^}]*\}))?")


def with_options(message: str) -> str:
    """The message, and a `--set` for each param that it names, with its value or an example."""
    if "--set" in message:
        return message
    options = [
        f"  --set '{param}={value}'"
        for param, stated in _PARAM.findall(message)
        for value in ([stated] if stated else EXAMPLES.get(param, []))
    ]
    if not options:
        return message
    return "\n".join([message, "With init, that is written like this:", *dict.fromkeys(options)])

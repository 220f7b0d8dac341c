"""A fitted control on disk."""

import numpy as np

from medsound.config.catalogue import CONTROLS, resolve
from medsound.estimators.controls import fit_control
from medsound.files import read_json, write_json
from medsound.protocol.controls import Control, Shown
from medsound.protocol.plan import Plan
from medsound.runner.margins import load_margins, model_folder, save_margins


def fit_and_save(name: str, shown: Shown, plan: Plan, seed: int) -> None:
    folder, control = (
        model_folder(name),
        fit_control(resolve(CONTROLS[name].code), shown, plan, seed),
    )
    save_margins(folder, control.margins)
    np.save(folder / "design.npy", control.design)
    names = {kind: list(fitted) for kind, fitted in control.kinds.items()}
    write_json(folder / "control.json", {"names": names, "notes": control.notes})
    for kind, fitted in control.kinds.items():
        for number, margins in enumerate(fitted.values()):
            save_margins(folder / kind / str(number), margins)


def load_control(name: str) -> Control:
    folder = model_folder(name)
    stored = read_json(folder / "control.json")
    kinds = {
        kind: {part: load_margins(folder / kind / str(n)) for n, part in enumerate(names)}
        for kind, names in stored["names"].items()
    }
    return Control(load_margins(folder), kinds, np.load(folder / "design.npy"), stored["notes"])

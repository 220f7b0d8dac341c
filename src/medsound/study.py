"""A study, for use from Python. It drives the same DVC pipeline as the command line."""

import contextlib
import io
import os
import re
import subprocess
import sys
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd
from ruamel.yaml import YAML

from medsound.config import paths
from medsound.config.editing import assign, document_text, load_document
from medsound.config.loading import load_params, parse_params
from medsound.errors import UserError
from medsound.files import read_json, write_text
from medsound.tables import read_csv

if TYPE_CHECKING:
    from medsound.inference.model import Model

Folder = str | PathLike[str]


class Study:
    """A folder with params, a DVC pipeline and, once it has run, results.

    The work is done in processes of its own, so the caller's working directory, garbage collector
    and threads are left alone.

    Args:
        folder: A study that `Study.create` or `medsound init` made.

    Raises:
        UserError: The folder holds no study.

    Example:
        >>> study = medsound.Study("study")
        >>> study.params["evaluate"]["primary"]
        'agedr_nn'
    """

    def __init__(self, folder: Folder) -> None:
        self.folder = Path(folder).expanduser().absolute()
        if not all((self.folder / name).is_file() for name in ("dvc.yaml", paths.PARAMS)):
            raise UserError(f"{folder} is not a study. Study.create makes one.")

    def __repr__(self) -> str:
        return f"Study({str(self.folder)!r})"

    @classmethod
    def create(
        cls,
        folder: Folder,
        preset: str = "demo",
        data: Folder | None = None,
        params: Mapping[str, Any] | None = None,
    ) -> Self:
        """Start a study as `medsound init` does, and print what was understood of the table.

        Args:
            folder: Where to write it.
            preset: "cough", "voice", "heart", "demo", or another of docs/params.md.
            data: Your table or folder of recordings, or COUGHVID's folder.
            params: Values that differ from the preset's, by their dotted keys.

        Returns:
            The study, which has not run yet.

        Raises:
            UserError: Something would stop a run. Nothing is written then.

        Example:
            >>> table, params = "new/recordings.csv", {"split.folds": 3}
            >>> other = medsound.Study.create("other", "cough", table, params)
            The table lists 12 recordings of 12 people...
        """
        from medsound.scaffold import create_study

        table = None if data is None else Path(data)
        for note in create_study(Path(folder).expanduser(), preset, table, params or {}):
            print(note)
        return cls(folder)

    @property
    def params(self) -> dict[str, Any]:
        """The content of params.yaml. Changing it changes nothing; pass changes to `run`."""
        return YAML(typ="safe").load(self.folder / paths.PARAMS)

    def run(self, params: Mapping[str, Any] | None = None, *, quiet: bool = False) -> Self:
        """Run `dvc repro`, which redoes only the stages whose inputs have changed.

        Args:
            params: Values to write into params.yaml first, by their dotted keys.
            quiet: Whether to keep DVC's output and the progress bars to itself.

        Returns:
            The study, with its results up to date.

        Raises:
            UserError: A param is wrong, and is then not written, or a stage failed.

        Example:
            >>> study.run({"evaluate.resamples": 200}, quiet=True).params["evaluate"]["resamples"]
            200
        """
        if params:
            assign(document := load_document(self.folder / paths.PARAMS), params)
            parse_params(text := document_text(document), self.folder / "dvc.yaml")
            write_text(self.folder / paths.PARAMS, text)
        status, output = self._call("dvc", "repro", quiet=quiet)
        if status:
            raise UserError(_cause(output))
        return self

    def check(self, model: str) -> pd.DataFrame:
        """Put a model through the check that all of medsound's own pass, as `medsound check` does.

        It is fitted three times with the study's params, on generated features.

        Args:
            model: A model of ours, or one that the params define. It need not be listed yet.

        Returns:
            A row for each check, under its name: whether it `passed`, and the `problem`.

        Example:
            >>> study.check("svm")["passed"].to_dict()  # doctest: +NORMALIZE_WHITESPACE
            {'learns a planted signal': True, 'is repeatable': True, 'does not leak': True,
             'exports to the same scores': True}
        """
        _, output = self._call("medsound", "check", model, quiet=True)
        if not (table := re.search(r"^check,passed,problem\n(.+\n){4}", output, re.MULTILINE)):
            raise UserError(_cause(output))
        return pd.read_csv(io.StringIO(table[0]), index_col="check", keep_default_na=False)

    @property
    def metrics(self) -> pd.DataFrame:
        """Each model's out-of-fold figures, in a row under its name, with their intervals.

        Example:
            >>> study.metrics["role"].loc[["agedr_nn", "covariates"]].tolist()
            ['primary', 'no audio']
        """
        figures = read_json(self._result(paths.METRICS / "classification.json"))
        return pd.DataFrame.from_dict(figures, orient="index").rename_axis("model")

    @property
    def predictions(self) -> pd.DataFrame:
        """The out-of-fold `score` and `prediction`, in a row for each model and recording.

        Example:
            >>> list(study.predictions)
            ['model', 'recording', 'subject', 'fold', 'label', 'score', 'prediction']
        """
        return self._scores("predictions.csv")

    @property
    def subjects(self) -> pd.DataFrame:
        """The scores behind the headline figures, in a row for each model and person.

        Example:
            >>> list(study.subjects)
            ['model', 'subject', 'label', 'score', 'prediction']
        """
        return self._scores("subjects.csv")

    @property
    def verdict(self) -> str:
        """Whether the primary model's result `holds`, is `explained`, or is `inconclusive`.

        Example:
            >>> study.verdict in ("holds", "explained", "inconclusive")
            True
        """
        return read_json(self._result(paths.METRICS / "findings.json"))["verdict"]

    @property
    def findings(self) -> pd.DataFrame:
        """The report's opening sentences, in a row each under a fixed id.

        Example:
            >>> study.findings.loc["beats_chance", "headline"]
            'The primary model, agedr_nn, ...'
        """
        found = read_json(self._result(paths.METRICS / "findings.json"))["findings"]
        return pd.DataFrame.from_dict(found, orient="index").rename_axis("id")

    @property
    def exclusions(self) -> pd.DataFrame:
        """Each row of the table that is not in the study, and why.

        Example:
            >>> list(study.exclusions)
            ['recording', 'reason', 'detail']
        """
        return read_csv(self._result(paths.SPLIT / "exclusions.csv"))

    @property
    def report(self) -> Path:
        """The report's HTML file."""
        return self._result(paths.REPORT / "index.html")

    def model(self, name: str | None = None, group: str = "") -> "Model":
        """Open one of the study's exported models.

        Args:
            name: By default, `evaluate.primary`.
            group: Its value of `split.separate_by`, if the study has one.

        Returns:
            The `Model`.

        Example:
            >>> study.model().card["model"]
            'agedr_nn'
        """
        from medsound.inference.bundle import group_folder
        from medsound.inference.model import Model

        name = name or load_params(self.folder / paths.PARAMS).evaluate.primary
        return Model(self._result(paths.EXPORT) / name / group_folder(group))

    def _scores(self, name: str) -> pd.DataFrame:
        table = read_csv(self._result(paths.EVALUATE / name))
        return table.astype(dict.fromkeys(table.filter(regex="^score(_|$)"), float))

    def _result(self, path: Path) -> Path:
        if not (self.folder / path).exists():
            raise UserError(f"The study has no {path} yet. Run it first.")
        return self.folder / path

    def _call(self, *command: str, quiet: bool) -> tuple[int, str]:
        """Run a module with this Python. A notebook shows only what is printed from Python."""
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", *command],
            cwd=self.folder,
            env=os.environ | {"PATH": path, "PYTHONUNBUFFERED": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        lines = []
        with process, contextlib.ExitStack() as ending:
            ending.callback(process.terminate)  # The caller may be interrupted.
            for line in process.stdout or ():
                lines.append(line := re.sub(r"\x1b\[A", "", line))
                if not quiet and line.strip():
                    print(line, end="", flush=True)
            process.wait()
        return process.returncode, "".join(lines)


def _cause(output: str) -> str:
    """medsound's own message if there is one, and otherwise the end of what was printed."""
    own = re.search(r"^medsound: (.*?)(?=^ERROR: |\Z)", output, re.MULTILINE | re.DOTALL)
    return (own[1] if own else "\n".join(output.splitlines()[-30:])).strip()

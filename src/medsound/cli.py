"""The `medsound` command. Heavy imports wait inside each command, so that help is instant."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from medsound.errors import UserError, reported
from medsound.process import tune_process
from medsound.version import __version__

if TYPE_CHECKING:
    from medsound.inference.scoring import Scorer

app = typer.Typer(
    help="Diagnosis from medical sound. Research software, not a medical device.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

ModelOption = Annotated[Path, typer.Option("--model", help="A folder under artifacts/export/.")]
ChannelOption = Annotated[
    str | None, typer.Option(help="The channel to use, from 1, or mix. By default, the study's.")
]
PathOption = Annotated[str, typer.Option(help="The table's column of file paths.")]
SubjectOption = Annotated[str | None, typer.Option(help="The table's column of subject ids.")]
EncodingOption = Annotated[str | None, typer.Option(help="The table's, such as cp1251.")]
Recordings = Annotated[list[str], typer.Argument(help="Audio files, or folders of them.")]


def main() -> None:
    tune_process()
    with reported():
        app()


def _show_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(help="Where to write the study.")],
    preset: Annotated[
        str, typer.Option(help="cough, voice, heart, demo, or another of docs/params.md.")
    ] = "demo",
    data: Annotated[Path | None, typer.Option(help="Your table or folder, or COUGHVID's.")] = None,
    overrides: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a param.")
    ] = None,
) -> None:
    """Start a study: a git and DVC project that `dvc repro` runs."""
    from medsound.config.editing import parse_override
    from medsound.scaffold import create_study

    for note in create_study(folder, preset, data, dict(map(parse_override, overrides or []))):
        print(note)
    print(f"The study is written. To run it: cd {shlex.quote(str(folder))} && dvc repro")


@app.command()
def upgrade() -> None:
    """Bring the study in this folder to the present format. Your params and stages are kept."""
    from medsound.config.upgrade import upgrade_study

    print(upgrade_study(Path()))


@app.command()
def check(
    model: Annotated[str, typer.Argument(help="Ours, or one that the params define.")],
) -> None:
    """Check that a model of this study learns, is repeatable, does not leak and exports."""
    from medsound.config import paths
    from medsound.config.loading import load_params
    from medsound.runner.checking import check_model

    problems = check_model(model, load_params(paths.PARAMS))
    passed = [not problem for problem in problems.values()]
    _print({"check": list(problems), "passed": passed, "problem": list(problems.values())})
    if not all(passed):
        raise UserError(f"The model '{model}' does not pass.")


@app.command()
def predict(
    recordings: Annotated[list[str], typer.Argument(help="Audio files or folders, or one table.")],
    model: ModelOption,
    per_segment: Annotated[
        bool, typer.Option("--per-segment", help="A row for each cough or window, with its times.")
    ] = False,
    channel: ChannelOption = None,
    path: PathOption = "path",
    subject: SubjectOption = None,
    encoding: EncodingOption = None,
) -> None:
    """Score recordings, or each person in a table. Prints CSV with score, prediction, problem."""
    from medsound.inference.listing import lone_table

    scorer = _open(model, channel)
    if table := lone_table(recordings):
        from medsound.inference.tables import predict_people, predict_segments

        predict_table = predict_segments if per_segment else predict_people
        _print_scored(predict_table(scorer, table, path, subject, encoding))
    else:
        predict_files = scorer.segment_predictions if per_segment else scorer.predictions
        _print_scored(predict_files(recordings))


@app.command()
def embed(recordings: Recordings, model: ModelOption, channel: ChannelOption = None) -> None:
    """Print each recording's AGEDR latent means as CSV."""
    _print_scored(_open(model, channel).embeddings(recordings))


@app.command()
def validate(
    table: Annotated[Path, typer.Argument(help="A table, a folder of classes, or COUGHVID's.")],
    model: ModelOption,
    label: Annotated[str | None, typer.Option(help="The column of labels.")] = None,
    positive: Annotated[str | None, typer.Option(help="The label that means ill.")] = None,
    classes: Annotated[
        list[str] | None, typer.Option("--class", help="Keep this label only; repeatable.")
    ] = None,
    path: PathOption = "path",
    subject: SubjectOption = None,
    pattern: Annotated[
        str | None, typer.Option(help="Columns in the paths, as in {label}/{subject}_{sound}.wav.")
    ] = None,
    encoding: EncodingOption = None,
    channel: ChannelOption = None,
    per_recording: Annotated[
        bool, typer.Option("--per-recording", help="Print each row's score or exclusion instead.")
    ] = False,
    per_subject: Annotated[
        bool, typer.Option("--per-subject", help="Print each person's score instead.")
    ] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the full report and audit there.")
    ] = None,
) -> None:
    """Score a frozen model on other labelled recordings. Prints its metrics as CSV."""
    from medsound.inference import validation

    if report:
        from medsound import external

        external.check_folder(report)
    scorer = _open(model, channel)
    data = validation.described(
        table, scorer, label, positive, classes or [], path, subject, encoding, pattern
    )
    result = validation.validate(scorer, data)
    for recording in result.trained_on:
        _note(f"The model was trained on {recording}, so it is left out.")
    for reason, count in result.exclusions["reason"].value_counts().items():
        _note(f"Excluded {count}: {reason}")
    if "distance" in result.metrics:
        _note(
            "The recordings lie at a mean distance of {distance:.2f} from the training data, whose "
            "own is {training_distance:.2f}. Above 1, one gets no score.".format(**result.metrics)
        )
    if per_recording or per_subject:
        _print(result.per_recording if per_recording else result.subjects)
    elif result.metrics:
        if "subjects" not in result.metrics:
            _note("There are no subject ids, so the intervals take each file for another person.")
        _print({name: [value] for name, value in result.metrics.items()})
    else:
        raise UserError("Fewer than two classes are left to score, so there are no metrics.")
    if report:
        verdict = external.write_report(scorer, result, report).findings.loc["verdict"]
        _note(f"The report is {report / external.PAGE}\n{verdict['headline']} {verdict['detail']}")


def _open(folder: Path, channel: str | None) -> "Scorer":
    from medsound.inference.scoring import Scorer

    model = Scorer(folder, channel)
    for note in model.notes:
        _note(note)
    return model


def _note(text: str) -> None:
    print(text, file=sys.stderr)


def _print(table: Any) -> None:
    from medsound.tables import to_csv

    sys.stdout.write(to_csv(table))


def _print_scored(table: Any) -> None:
    _print(table)
    if all(table["problem"]):
        raise UserError("No recording could be scored. The problem column says why.")

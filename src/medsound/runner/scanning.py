"""The checks and fingerprints that open every run."""

from pathlib import Path
from typing import TYPE_CHECKING

from medsound.config import paths
from medsound.config.catalogue import CHANNEL_GROUP, FEATURES, listed_baselines, require_extras
from medsound.config.pipeline_file import read_declarations
from medsound.config.schema import Params
from medsound.corpus.layout import audio_paths, data_location, table_path
from medsound.corpus.listing import Listing
from medsound.files import file_digest, recall, remember, value_digest
from medsound.runner.cache import current
from medsound.runner.code import Code
from medsound.runner.digests import file_digests
from medsound.runner.fingerprints import fingerprint, fingerprint_file

if TYPE_CHECKING:
    from medsound.corpus.columns import NamedColumn


def check_extras(params: Params) -> None:
    needs = {
        f"The model '{name}'": [entry.extra, FEATURES[entry.features].extra]
        for name, entry in listed_baselines(params.baselines).items()
    }
    if params.train.enabled:
        needs[f"features.kind: {params.features.kind}"] = [FEATURES[params.features.kind].extra]
    require_extras(needs | {"The cluster param": ["cluster" if params.cluster else None]})


def fingerprints(params: Params) -> dict[Path, str]:
    """One for each of our stages and each baseline, and two for the data, by their files."""
    code, declarations = Code(), read_declarations()
    runs = [(name, "") for name in declarations if name not in ("scan", "baseline")]
    runs += [("baseline", model) for model in params.baselines.models]
    found = {
        fingerprint_file(name, model): fingerprint(code, name, model, params, declarations[name])
        for name, model in runs
    }
    models = [found[fingerprint_file("baseline", model)] for model in params.baselines.models]
    data = _data_fingerprints(params, [code.digest([paths.stage_script("scan")]), *models])
    return found | {paths.SCAN / "data" / name: digest for name, digest in data.items()}


def named_columns(params: Params, study: Path | None = None) -> "list[NamedColumn]":
    """Each column that a later stage will read. Making each baseline also checks its params."""
    from medsound.estimators.making import Recipe

    attributes = params.train.attributes if params.train.enabled else {}
    named = [
        *((name, "data.covariates", "either") for name in params.data.covariates),
        *((name, "evaluate.match", "either") for name in params.evaluate.match or []),
        *((a.column, f"train.attributes.{name}", a.kind) for name, a in attributes.items()),
        (params.split.separate_by, "split.separate_by", "categorical"),
    ]
    for model, entry in listed_baselines(params.baselines).items():
        estimator = Recipe.of_baseline(model, params.baselines, study)()
        named += [(c, f"baselines.{entry.section}", "categorical") for c in estimator.attributes]
    return [
        (name, param, kind) for name, param, kind in named if name and not _is_found(name, param)
    ]


def _is_found(name: str, param: str) -> bool:
    """Whether it is an attribute that the table need not have, since the split stage adds it."""
    return name == CHANNEL_GROUP and param.startswith("train.attributes")


def _data_fingerprints(params: Params, code: list[str]) -> dict[str, str]:
    """Of the table, and of the audio that passes the filter. COUGHVID is downloaded if need be."""
    location, source = data_location(params), params.data.source
    table = _table_digest(params, location)
    # Checking the models and the table is slow beside a run with nothing to do, so it is kept.
    columns = params.train.enabled and params.train.attributes, params.evaluate.match
    key = value_digest(table, code, params.data, params.filter, params.split, columns)
    store = current(paths.cache() / "checks", key)
    if (files := recall(store)) is None:
        remember(store, files := _checked_files(params, location))
    if params.data.synthetic:
        return {"table": table, "audio": "none"}
    return {
        "table": table,
        "audio": value_digest(file_digests(audio_paths(location, source, files))),
    }


def _table_digest(params: Params, location: Path) -> str:
    """Of all that the filter stage reads: each table, and the names in a folder that it lists."""
    if params.data.synthetic:
        return "none"
    path = table_path(location, params.data.source)
    return (
        Listing(path, params.data).digest() if params.data.source == "table" else file_digest(path)
    )


def _checked_files(params: Params, location: Path) -> list[str]:
    columns = named_columns(params)
    if params.data.synthetic:
        return []
    from medsound.corpus.sources import select
    from medsound.protocol.checks import check_columns

    check_columns(selection := select(location, params), params, columns)
    return selection.recordings["file"].tolist()

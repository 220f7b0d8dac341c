"""The checks and fingerprints that open every run."""

from medsound.catalogue import ENSEMBLE, baseline, require_extras
from medsound.corpus.layout import audio_paths, table_path
from medsound.files import file_digest, recall, remember, value_digest
from medsound.pipeline import paths
from medsound.pipeline.code import code_digest
from medsound.pipeline.declarations import fingerprint, fingerprint_name, read_declarations
from medsound.pipeline.digests import file_digests
from medsound.settings import Params


def check_extras(params: Params) -> None:
    needs = {name: baseline(name).extra for name in params.baselines.models if name != ENSEMBLE}
    if params.train.enabled and params.features.kind == "profile":
        needs["features.kind: profile"] = "voice"
    require_extras(needs | {"The cluster param": "cluster" if params.cluster else None})


def code_fingerprints(params: Params) -> dict[str, str]:
    """One for each stage and each baseline, by the name of its file."""
    declarations = read_declarations()
    runs = [(name, "") for name in declarations if name not in ("scan", "baseline")]
    runs += [("baseline", model) for model in params.baselines.models]
    return {
        fingerprint_name(name, model): fingerprint(name, model, params, declarations[name])
        for name, model in runs
    }


def data_fingerprints(params: Params) -> dict[str, str]:
    """Of the table, and of the audio that passes the filter. COUGHVID is downloaded if need be."""
    if params.data.synthetic:
        return {"table": "none", "audio": "none"}
    location, source = paths.data_location(params), params.data.source
    table = file_digest(table_path(location, source))
    files = audio_paths(location, source, _selected_files(params, table))
    return {"table": table, "audio": value_digest(file_digests(files))}


def _selected_files(params: Params, table_digest: str) -> list[str]:
    """Reading a table is slow beside a run with nothing to do, so the answer is kept."""
    columns = named_columns(params)
    settings = params.data, params.filter, params.split, columns
    key = value_digest(table_digest, settings, code_digest("scan", []))
    store = paths.cache() / "tables" / key
    if (files := recall(store)) is None:
        from medsound.corpus.checks import check_columns
        from medsound.corpus.sources import select

        selection = select(paths.data_location(params), params)
        check_columns(selection, params, columns)
        remember(store, files := selection.recordings["file"].tolist())
    return files


def named_columns(params: Params) -> list[tuple[str, str, str]]:
    """Each column that a later stage will read: its name, its param and how it is read."""
    attributes = params.train.attributes if params.train.enabled else {}
    with_ibd_sr = any(model.startswith("ibd_sr") for model in params.baselines.models)
    named = [
        *((name, "data.covariates", "either") for name in params.data.covariates),
        *((name, "evaluate.match", "either") for name in params.evaluate.match or []),
        *((a.column, f"train.attributes.{name}", a.kind) for name, a in attributes.items()),
        (params.split.separate_by, "split.separate_by", "categorical"),
        (with_ibd_sr and params.baselines.ibd_sr.attribute, "baselines.ibd_sr", "categorical"),
    ]
    return [(name, param, kind) for name, param, kind in named if name]

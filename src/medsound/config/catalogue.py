"""The tables of models and of kinds of feature. An entry's code is imported when it is used."""

import importlib
import importlib.util
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

from medsound.config.schema import Baselines, Imbalance, Params
from medsound.errors import UserError
from medsound.files import in_study


@dataclass(frozen=True)
class Kind:
    """A kind of feature."""

    code: str
    extra: str | None = None


@dataclass(frozen=True)
class Entry:
    """A model. Its `code` names a torch module, scikit-learn classifiers or an `Estimator`."""

    code: str
    features: str  # a key of FEATURES, or what AGEDR or the table gives in their place
    section: str = ""  # its settings are `baselines.<section>`; by default, the model's name
    extra: str | None = None
    quick: bool = False  # Its fits take less time than starting workers does.
    smallest_log_mel: int = 1  # in bands and in frames
    imbalance: str | None = None  # overrides the section's, for names such as `dacnn_noise`


FEATURES = {
    "logmel": Kind("medsound.features.spectrograms:LogMelExtractor"),
    "stft": Kind("medsound.features.spectrograms:StftExtractor"),
    "acoustic": Kind("medsound.features.acoustic:AcousticExtractor", "voice"),
    "profile": Kind("medsound.features.profile:ProfileExtractor", "voice"),
    "beats": Kind("medsound.features.beats:BeatsExtractor"),
    "encoder": Kind("medsound.features.encoder:EncoderExtractor", "pretrained"),
    "wav2vec2": Kind("medsound.features.encoder:EncoderExtractor", "pretrained"),
}

_NETWORKS, CLASSICAL = "medsound.estimators.networks", "medsound.estimators.classical"
BASELINES = {
    "dacnn": Entry(f"{_NETWORKS}.dacnn:Dacnn", "stft"),
    "svm": Entry(f"{CLASSICAL}.svm:svms", "acoustic", "classical", quick=True),
    "gmm": Entry(f"{CLASSICAL}.mixtures:mixtures", "acoustic", "classical", quick=True),
    "adaboost": Entry(f"{CLASSICAL}.trees:boosted_trees", "acoustic", "classical"),
    "random_forest": Entry(f"{CLASSICAL}.trees:forests", "acoustic", "classical"),
    "aann": Entry(f"{CLASSICAL}.aann:auto_associators", "acoustic", "classical"),
    "profile": Entry(f"{CLASSICAL}.linear:linear_probes", "profile", "classical", quick=True),
    "beats": Entry(f"{CLASSICAL}.linear:regressions", "beats", "classical", quick=True),
    "encoder": Entry(f"{CLASSICAL}.linear:linear_probes", "encoder", "encoder"),
    "wav2vec2": Entry(f"{CLASSICAL}.linear:linear_probes", "wav2vec2", "encoder"),
    "mobilenet_v2": Entry(f"{_NETWORKS}.stock:MobileNet", "logmel", extra="pretrained"),
    "ast": Entry(f"{_NETWORKS}.stock:Ast", "logmel", extra="pretrained", smallest_log_mel=16),
    "disenib": Entry(f"{_NETWORKS}.disenib:DisenIb", "logmel", smallest_log_mel=54),
    "ibd_sr": Entry(f"{_NETWORKS}.ibd_sr:IbdSr", "logmel", smallest_log_mel=54),
}

# AGEDR's heads read all of its latent space, or z-beta alone.
_HEAD = Entry("medsound.estimators.agedr.heads:NnHead", "latent", quick=True, smallest_log_mel=54)
_SVM_HEAD = replace(_HEAD, code="medsound.estimators.agedr.heads:SvmHead")
HEADS = {
    "agedr_nn": _HEAD,
    "agedr_svm": _SVM_HEAD,
    "agedr_nn_beta": replace(_HEAD, features="beta"),
    "agedr_svm_beta": replace(_SVM_HEAD, features="beta"),
}

COVARIATES, CHANNEL, ENSEMBLE, GIVEN = "covariates", "channel", "ensemble", "given"
CHANNEL_GROUP = "channel_group"  # the column in which the split stage groups the recordings
# The models above are candidates. A control is shown something that cannot hold the condition.
CONTROLS = {
    COVARIATES: Entry("medsound.estimators.controls:Regression", "table"),
    CHANNEL: Entry(f"{CLASSICAL}.channel_model:ChannelModel", "channel"),
}

EXTRAS = {"voice": "parselmouth", "pretrained": "transformers", "cluster": "distributed"}


def baselines_of(settings: Baselines) -> dict[str, Entry]:
    """The baselines that a study can list: ours, and those that its params define."""
    known = {name: replace(e, section=e.section or name) for name, e in BASELINES.items()}
    for name, section in settings.sections.items():
        if "model" in section:
            known[name] = Entry(section["model"], section.get("features", ""), name)
    return known


def baseline(name: str, settings: Baselines) -> Entry:
    """A name may end in a way with imbalance, as `svm_none`, `svm_weights` and `svm_noise` do."""
    known = baselines_of(settings)
    stem, _, imbalance = name.rpartition("_")
    if name in known:
        return known[name]
    if stem in known and imbalance in get_args(Imbalance):
        return replace(known[stem], imbalance=imbalance)
    raise UserError(
        f"baselines.models: unknown model '{name}'. Expected one of: "
        f"{', '.join([*known, ENSEMBLE])}; or define your own under baselines.{name}."
    )


def located(entry: Entry, study: Path | None = None) -> Entry:
    """The entry with the whole path of the user's file, if it names one in this or another study.

    A queued experiment has its own copy of a file that git tracks, and otherwise reads the user's.
    """
    source, _, name = entry.code.rpartition(":")
    if not source.endswith(".py"):
        return entry
    file = (study or Path()).absolute() / Path(source).expanduser()
    return replace(entry, code=f"{file if study or file.exists() else in_study(source)}:{name}")


def settings_of(entry: Entry, settings: Baselines) -> dict[str, Any]:
    """A baseline's own params as they were written, for its estimator to check."""
    section = settings.sections.get(entry.section, {})
    given = {key: value for key, value in section.items() if key not in ("model", "features")}
    return given | ({"imbalance": entry.imbalance} if entry.imbalance else {})


def listed_baselines(settings: Baselines) -> dict[str, Entry]:
    """Those that are fitted. The ensemble only fuses the margins of others."""
    return {name: baseline(name, settings) for name in settings.models if name != ENSEMBLE}


def audio_models(params: Params) -> list[str]:
    return [*(HEADS if params.train.enabled else []), *params.baselines.models]


def ensemble_members(models: list[str], chosen: list[str] | None) -> list[str]:
    """By default the first head, and every baseline."""
    return chosen or [name for name in models if name not in (ENSEMBLE, *list(HEADS)[1:])]


def resolve(reference: str) -> Any:
    """What `package.module:name` stands for."""
    module, _, name = reference.partition(":")
    try:
        return getattr(importlib.import_module(module), name)
    except ModuleNotFoundError as error:
        require_extras({name: [extra for extra in EXTRAS if EXTRAS[extra] == error.name]})
        raise


def require_extras(needs: dict[str, list[Any]]) -> None:
    """`needs` gives the extras that each part of a study needs. All are named at once."""
    missing = [
        (part, extra)
        for part, extras in needs.items()
        for extra in extras
        if extra and importlib.util.find_spec(EXTRAS[extra]) is None
    ]
    if missing:
        causes = "; ".join(f"{part} needs the '{extra}' extra" for part, extra in missing)
        extras = ",".join(dict.fromkeys(extra for _, extra in missing))
        raise UserError(f'{causes}. In the medsound checkout, run: pip install ".[{extras}]"')

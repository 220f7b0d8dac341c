"""The tables of models, feature kinds and stored parts. Entries are imported only when used."""

import importlib
import importlib.util
from dataclasses import dataclass, replace
from typing import Any, get_args

from medsound.errors import UserError
from medsound.settings import Imbalance


@dataclass(frozen=True)
class Baseline:
    features: str  # a key of FEATURES
    section: str  # its settings are `baselines.<section>`
    code: str  # a network class, or a function that yields fitted candidates
    extra: str | None = None
    imbalance: str | None = None  # overrides the section's, for names such as `dacnn_noise`


BASELINES = {
    "dacnn": Baseline("stft", "dacnn", "models.dacnn:Dacnn"),
    "svm": Baseline("acoustic", "classical", "training.classical:svms", "voice"),
    "gmm": Baseline("acoustic", "classical", "training.classical:mixtures", "voice"),
    "adaboost": Baseline("acoustic", "classical", "training.classical:boosted_trees", "voice"),
    "random_forest": Baseline("acoustic", "classical", "training.classical:forests", "voice"),
    "aann": Baseline("acoustic", "classical", "training.classical:auto_associators", "voice"),
    "profile": Baseline("profile", "classical", "training.classical:svms", "voice"),
    "encoder": Baseline("encoder", "encoder", "training.classical:linear_probes", "pretrained"),
    "wav2vec2": Baseline("wav2vec2", "encoder", "training.classical:linear_probes", "pretrained"),
    "mobilenet_v2": Baseline("logmel", "mobilenet_v2", "models.stock:MobileNet", "pretrained"),
    "ast": Baseline("logmel", "ast", "models.stock:Ast", "pretrained"),
    "disenib": Baseline("logmel", "disenib", "models.disenib:DisenIb"),
    "ibd_sr": Baseline("logmel", "ibd_sr", "models.ibd_sr:IbdSr"),
}
AGEDR_HEADS = ["agedr_nn", "agedr_svm", "agedr_nn_beta", "agedr_svm_beta"]
ENSEMBLE = "ensemble"
COVARIATES = "covariates"

FEATURES = {
    "logmel": "features.logmel:LogMelExtractor",
    "stft": "features.stft:StftExtractor",
    "acoustic": "features.acoustic:AcousticExtractor",
    "profile": "features.profile:ProfileExtractor",
    "encoder": "features.encoder:EncoderExtractor",
    "wav2vec2": "features.encoder:EncoderExtractor",
}

# Exported models name their parts by these keys, so a key and its arguments never change.
PARTS = {
    "Standardise": "models.parts",
    "Columns": "models.parts",
    "Affine": "models.parts",
    "Head": "models.parts",
    "LogOdds": "models.parts",
    "RbfSvm": "models.classical",
    "Mixtures": "models.classical",
    "Trees": "models.classical",
    "AutoAssociators": "models.classical",
    "ConvEncoder": "models.agedr.network",
    "LinearEncoder": "models.agedr.network",
    "GroupMaps": "models.agedr.erasure",
    "Dacnn": "models.dacnn",
    "MobileNet": "models.stock",
    "Ast": "models.stock",
    "DisenIb": "models.disenib",
    "IbdSr": "models.ibd_sr",
}

EXTRAS = {"voice": "parselmouth", "pretrained": "transformers", "cluster": "distributed"}


def baseline(name: str) -> Baseline:
    """A name may end in a way with imbalance, as `svm_none`, `svm_weights` and `svm_noise` do."""
    stem, _, imbalance = name.rpartition("_")
    if name in BASELINES:
        return BASELINES[name]
    if stem in BASELINES and imbalance in get_args(Imbalance):
        return replace(BASELINES[stem], imbalance=imbalance)
    known = ", ".join([*BASELINES, ENSEMBLE])
    raise UserError(f"baselines.models: unknown model '{name}'. Expected one of: {known}.")


def resolve(reference: str) -> Any:
    module, _, name = reference.partition(":")
    try:
        return getattr(importlib.import_module(f"medsound.{module}"), name)
    except ModuleNotFoundError as error:
        for extra, package in EXTRAS.items():
            if error.name == package:
                require_extras({name: extra})
        raise


def require_extras(needs: dict[str, str | None]) -> None:
    """`needs` gives the extra, if any, that each part of a study needs. All are named at once."""
    missing = {
        part: extra
        for part, extra in needs.items()
        if extra and importlib.util.find_spec(EXTRAS[extra]) is None
    }
    if missing:
        causes = "; ".join(f"{part} needs the '{extra}' extra" for part, extra in missing.items())
        extras = ",".join(dict.fromkeys(missing.values()))
        raise UserError(f'{causes}. In the medsound checkout, run: pip install ".[{extras}]"')

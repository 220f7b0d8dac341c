"""A study's models in words, for its methods."""

from medsound.config.catalogue import (
    BASELINES,
    ENSEMBLE,
    GIVEN,
    HEADS,
    Entry,
    audio_models,
    baseline,
    ensemble_members,
    settings_of,
)
from medsound.config.schema import Params
from medsound.report.wording import listing, quoted

# By the last name of an entry's code. A baseline that is not here is called by that name.
CLASSICAL = {
    "svms": "a support vector machine with an RBF kernel",
    "mixtures": "Gaussian mixtures",
    "boosted_trees": "AdaBoost",
    "forests": "a random forest",
    "auto_associators": "auto-associative networks",
    "linear_probes": "logistic regression",
    "regressions": "logistic regression",
}
NETWORKS = {
    "Dacnn": "the convolutional network DACNN",
    "MobileNet": "MobileNetV2",
    "Ast": "an audio spectrogram transformer",
    "DisenIb": "DisenIB",
    "IbdSr": "IBD-SR",
}
BALANCING = {
    "none": "the classes left unbalanced",
    "weights": "the classes weighted equally",
    "noise": "the smaller classes topped up with noisy copies",
}


def describe_models(params: Params) -> str:
    primary, models = params.evaluate.primary, audio_models(params)
    sentences = [f"The primary model was {quoted(primary) if primary == GIVEN else primary}."]
    if column := params.data.columns.score:
        ranks = "" if params.evaluate.threshold else " Only their order was used."
        sentences.append(
            f"The model {quoted(GIVEN)} was trained elsewhere, and its scores were read from the "
            f"column {quoted(column)}. It was taken not to have learned from the people whom it "
            f"scored.{ranks}"
        )
    if set(models) - {primary}:
        sentences.append("The other models were exploratory.")
    if params.train.enabled:
        sentences.append(_agedr(params))
    kinds: dict[str, list[str]] = {}
    for name in params.baselines.models:
        if name == ENSEMBLE:
            continue
        entry = baseline(name, params.baselines)
        kinds.setdefault(_fitting(entry, params), []).append(name)
        sentences.append(f"The model {name} was {_baseline(entry, params)}.")
    sentences += [f"For {listing(names)}, {how}." for how, names in kinds.items() if how]
    if ENSEMBLE in models:
        sentences.append(
            "The ensemble was a weighted sum of the margins of "
            f"{listing(ensemble_members(models, params.baselines.ensemble))}, with weights from "
            "the subjects whom each fit held out of its training."
        )
    return " ".join(sentences)


def _epochs(count: int | None) -> str:
    if count is None:
        return "as many epochs as made a fixed number of steps"
    return f"{count} epoch{'s' * (count > 1)}"


def _agedr(params: Params) -> str:
    train, heads = params.train, list(HEADS)
    blocks = listing([f"{name} ({width})" for name, width in list(train.widths.items())[1:]])
    text = (
        f"AGEDR, a variational autoencoder, was trained for {_epochs(train.epochs)} on "
        f"{_features(params.features.kind, params)}, with "
        f"{params.split.tuning_share:.0%} of each fit's subjects set aside. Its latent space had "
        f"{train.beta_width} free dimensions (z-beta)"
    )
    if blocks:
        text += f" and blocks for {blocks}. A missing attribute was left out of its loss term"
        if train.disentangle:
            text += (
                ". Contrast and dependence terms were added to the published loss, and each "
                "attribute was then erased from every block but its own"
            )
    return (
        f"{text}. A neural network and a support vector machine classified its frozen latent means "
        f"({listing(heads[:2])}), or z-beta alone ({listing(heads[2:])})."
    )


def _baseline(entry: Entry, params: Params) -> str:
    name, settings = entry.code.rpartition(":")[2], settings_of(entry, params.baselines)
    what = f"the study's own {name}" if _is_own(entry) else (CLASSICAL | NETWORKS).get(name, name)
    details = [f"{what} on {_features(entry.features, params)}"]
    if settings.get("damping"):
        details.append("damped along the directions that random recording channels moved")
    if variance := settings.get("pca_variance"):
        details.append(f"after PCA to {variance:.0%} of the variance")
    if settings.get("pretrained"):
        details.append("from pretrained weights")
    if isinstance(epochs := settings.get("epochs"), int):
        limit = "up to " if settings.get("patience") else ""
        details.append(f"trained for {limit}{_epochs(epochs)}")
    if way := settings.get("imbalance"):
        details.append(f"with {BALANCING[way]}")
    return ", ".join(details)


def _fitting(entry: Entry, params: Params) -> str:
    """How it was tuned. That of a user's own model is not known without running its code."""
    name = "" if _is_own(entry) else entry.code.rpartition(":")[2]
    if name in CLASSICAL:
        return "hyper-parameters were chosen on inner splits of each fit's subjects"
    if name in NETWORKS:
        return f"{params.split.tuning_share:.0%} of each fit's subjects were set aside for tuning"
    return ""


def _is_own(entry: Entry) -> bool:
    return all(entry.code != ours.code for ours in BASELINES.values())


def _features(kind: str, params: Params) -> str:
    if kind in ("encoder", "wav2vec2"):
        # A folder's path is the user's own business.
        name = getattr(params.features, kind).name.rstrip("/").rpartition("/")[2]
        return f"the layer statistics of the frozen encoder {name}"
    return {
        "logmel": f"log-mel spectrograms of {params.features.logmel.bands} bands",
        "stft": "spectrograms of 513 by 250",
        "acoustic": "89 acoustic measures (among them MFCCs, LPC, pitch, jitter and shimmer)",
        "beats": "measures of how each band's level rises and falls through the heart's cycle",
        "profile": "a voice profile (long-term spectrum, aperiodicity, modulation and pitch)",
    }.get(kind, f"{kind} features")

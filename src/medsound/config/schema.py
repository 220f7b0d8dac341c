"""The shape of params.yaml, one dataclass a section.

Standard library only, so that training runs without pydantic. `loading` validates them.
"""

from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Annotated, Any, ClassVar, Literal


class Limits:
    """Constraints on a field, by pydantic's names: ge, gt, le, lt, min_length, pattern."""

    def __init__(self, **constraints: float | str) -> None:
        self.constraints = constraints

    def __get_pydantic_core_schema__(self, source: type, handler: Any) -> Any:
        return {**handler(source), **self.constraints}


class NullIsEmpty:
    """DVC merges `-S key={}` into the old value, so null has to stand for an empty mapping."""

    def __get_pydantic_core_schema__(self, source: type, handler: Any) -> Any:
        empty = {"type": "no-info", "function": lambda value: {} if value is None else value}
        return {"type": "function-before", "function": empty, "schema": handler(source)}


class OneIsAList:
    """Where a list of names is expected, one name may stand by itself."""

    def __get_pydantic_core_schema__(self, source: type, handler: Any) -> Any:
        listed = {"type": "no-info", "function": lambda v: [v] if isinstance(v, str) else v}
        return {"type": "function-before", "function": listed, "schema": handler(source)}


Count = Annotated[int, Limits(ge=1)]
Positive = Annotated[float, Limits(gt=0)]
NonNegative = Annotated[float, Limits(ge=0)]
Share = Annotated[float, Limits(ge=0, le=1)]
Name = Annotated[str, Limits(min_length=1)]
Names = Annotated[list[Name], OneIsAList()]
Header = list[Name] | dict[Name, list[Name]]  # A mapping gives each table's by its file name.
Imbalance = Literal["none", "weights", "noise"]


WORKER_PARAMS = ["jobs", "cluster"]  # they change no result, so no stage declares them


class Section:
    """Sections have slots, so a param that a stage was not given never reads as its default."""

    __pydantic_config__: ClassVar = {
        "extra": "forbid",
        "allow_inf_nan": False,
        "coerce_numbers_to_str": True,
    }


@dataclass(frozen=True, slots=True)
class Columns(Section):
    path: Name
    label: Name
    subject: Name | None  # `none` states that every recording is of a different person
    fold: Name | None
    start: Name | None = None
    end: Name | None = None
    site: Name | None = None
    sound: Name | None = None
    score: Name | None = None


@dataclass(frozen=True, slots=True)
class Data(Section):
    source: Literal["demo", "coughvid", "table"]
    path: Name | None
    columns: Columns
    classes: list[Name]
    positive: Name | None
    covariates: list[Name]
    encoding: Name | None = None
    types: dict[Name, Literal["number", "category"]] | None = None
    missing: list[Name] | None = None
    # The paths in `audio`, `tables` and `join` start from the folder of `path`.
    audio: Name | None = None
    pattern: Name | None = None
    tables: Names | None = None
    header: Header | None = None
    wide: Names | None = None
    join: Names | None = None
    labels: dict[Name, Name] | None = None

    @property
    def synthetic(self) -> bool:
        return self.source == "demo"


@dataclass(frozen=True, slots=True)
class Source(Section):
    demo_recordings: Annotated[int, Limits(ge=10)]
    archive_url: Name
    archive_md5: Annotated[str, Limits(pattern="^[0-9a-f]{32}$")]
    demo_shortcut: bool = False


@dataclass(frozen=True, slots=True)
class Filter(Section):
    min_cough_detected: Share
    expert_quality: Literal["good", "ok", "poor"] | None


@dataclass(frozen=True, slots=True)
class Segment(Section):
    method: Literal["silence", "hysteresis", "whole", "windows"]
    sample_rate: Annotated[int, Limits(ge=2000, le=96000)]
    margin_s: Annotated[float, Limits(ge=0, le=1)]
    range_db: Positive
    dip_db: Positive
    require_cough: bool
    channel: Count | Literal["mix"] | None = None  # counted from 1, through all audio tracks
    window_s: Annotated[float, Limits(ge=0.1, le=30)] = 1.25
    expect: Literal["vowel", "heart"] | None = None


@dataclass(frozen=True, slots=True)
class Pad(Section):
    samples: Annotated[int, Limits(ge=1000)]
    fill: Literal["zeros", "mirror"]
    min_hz: NonNegative = 0
    max_hz: Positive | None = None  # by default, where the narrowest site's recordings end


@dataclass(frozen=True, slots=True)
class LogMel(Section):
    fft: Count
    window: Count
    hop: Count
    bands: Count
    max_hz: Positive | None
    floor_db: Positive


@dataclass(frozen=True, slots=True)
class Encoder(Section):
    name: Name
    layers: Count | None


@dataclass(frozen=True, slots=True)
class Features(Section):
    kind: Literal["logmel", "profile", "beats"]
    logmel: LogMel
    encoder: Encoder
    wav2vec2: Encoder


@dataclass(frozen=True, slots=True)
class Split(Section):
    by: Literal["subject", "segment"]
    folds: Annotated[int, Limits(ge=2)]
    holdout: Annotated[float, Limits(gt=0, le=0.5)] | None
    separate_by: Name | None
    tuning_share: Annotated[float, Limits(gt=0, le=0.5)]
    repeats: Annotated[int, Limits(ge=1, le=20)] | None = None  # by default, more for fewer people
    balance_sites: bool = True


@dataclass(frozen=True, slots=True)
class Attribute(Section):
    column: Name
    kind: Literal["categorical", "continuous"]
    width: Count


@dataclass(frozen=True, slots=True)
class Train(Section):
    enabled: bool
    epochs: Count | None  # by default, as many as make enough steps
    batch_size: Annotated[int, Limits(ge=2)]
    disentangle: bool
    beta_width: Count
    attributes: Annotated[dict[Annotated[str, Limits(pattern=r"^\w+$")], Attribute], NullIsEmpty()]
    w1: NonNegative
    w2: NonNegative
    w3: NonNegative
    w4: NonNegative
    w5: NonNegative
    w6: NonNegative
    v1: NonNegative
    v2: NonNegative
    v3: NonNegative
    lr_vae: Positive
    lr_ame: Positive
    lr_classifier: Positive

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "Train":
        attributes = {name: Attribute(**entry) for name, entry in values["attributes"].items()}
        return replace(cls(**values), attributes=attributes)

    @property
    def widths(self) -> dict[str, int]:
        return {"beta": self.beta_width} | {n: a.width for n, a in self.attributes.items()}

    @property
    def blocks(self) -> dict[str, slice]:
        """The latent columns of z-beta, and then of each attribute."""
        bounds = pairwise(accumulate(self.widths.values(), initial=0))
        return {name: slice(*ends) for name, ends in zip(self.widths, bounds, strict=True)}


@dataclass(frozen=True, slots=True)
class Classify(Section):
    nn_steps: Count
    nn_lr: Positive
    svm_c: Positive


@dataclass(frozen=True, slots=True)
class Noise(Section):
    snr_db: float
    copies: Annotated[int, Limits(ge=1, le=10)]


@dataclass(frozen=True, slots=True)
class Baselines(Section):
    models: list[Name]
    ensemble: list[Name] | None
    noise: Noise
    # Every other key under `baselines`. A model's own `Settings` checks its section.
    sections: dict[str, dict[str, Any]]


@dataclass(frozen=True, slots=True)
class Evaluate(Section):
    primary: Name
    resamples: Annotated[int, Limits(ge=100, le=20000)]
    match: list[Name] | None
    tolerance: dict[Name, NonNegative]
    sensitivity: Annotated[float, Limits(gt=0, lt=1)] | None = None
    prevalence: Annotated[float, Limits(gt=0, lt=1)] | None = None
    width: Annotated[float, Limits(gt=0, lt=1)] = 0.1  # of the AUC's interval, as it is wished
    threshold: Annotated[float, Limits(gt=0, lt=1)] | None = None  # for given probabilities


@dataclass(frozen=True, slots=True)
class Compute(Section):
    device: Literal["auto", "cpu", "cuda"]
    precision: Literal["auto", "float32", "bfloat16"]
    tuned_gpu: bool = False


@dataclass(frozen=True, slots=True)
class Params(Section):
    seed: Annotated[int, Limits(ge=0, le=2**31)]
    data: Data
    source: Source
    filter: Filter
    segment: Segment
    pad: Pad
    features: Features
    split: Split
    train: Train
    classify: Classify
    baselines: Baselines
    evaluate: Evaluate
    compute: Compute
    jobs: Count | None
    cluster: Name | None

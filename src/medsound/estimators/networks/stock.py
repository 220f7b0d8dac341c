"""MobileNetV2 and the Audio Spectrogram Transformer, from transformers."""

from dataclasses import dataclass
from typing import Any, Self

import torch
import transformers
from torch import Tensor, nn

from medsound.config.schema import Name
from medsound.errors import UserError
from medsound.estimators.networks.network import Classifier, NetworkSettings
from medsound.estimators.training.parts import as_images
from medsound.features.weights import pretrained_source

SMALL_AST = {
    "hidden_size": 96,
    "num_hidden_layers": 4,
    "num_attention_heads": 3,
    "intermediate_size": 192,
}


@dataclass(frozen=True)
class StockSettings(NetworkSettings):
    pretrained: Name | None = None


class MobileNet(Classifier):
    Settings = StockSettings

    def __init__(self, architecture: dict[str, Any], classes: int) -> None:
        super().__init__()
        self.body = transformers.MobileNetV2Model(transformers.MobileNetV2Config(**architecture))
        for module in self.body.modules():
            if isinstance(module, nn.BatchNorm2d):
                module.momentum = 0.1  # transformers passes TensorFlow's, which is 1 minus torch's
        self.head = nn.Linear(self.body.conv_1x1.convolution.out_channels, classes)

    @classmethod
    def create(
        cls, shape: list[int], classes: int, settings: StockSettings, categories: int
    ) -> Self:
        if not settings.pretrained:
            return cls({"num_channels": 1, "tf_padding": False}, classes)
        source = _pretrained(transformers.MobileNetV2Model, settings.pretrained)
        network = cls(_architecture(source), classes)
        network.body.load_state_dict(source.state_dict())
        return network

    def forward(self, clips: Tensor) -> Tensor:
        images = as_images(clips).expand(-1, self.body.config.num_channels, -1, -1)
        return self.head(self.body(images).pooler_output)


class Ast(Classifier):
    Settings = StockSettings

    def __init__(self, architecture: dict[str, Any], classes: int) -> None:
        super().__init__()
        self.body = transformers.ASTModel(transformers.ASTConfig(**architecture))
        nn.init.trunc_normal_(self.body.embeddings.position_embeddings, std=0.02)
        self.head = nn.Linear(self.body.config.hidden_size, classes)

    @classmethod
    def create(
        cls, shape: list[int], classes: int, settings: StockSettings, categories: int
    ) -> Self:
        size = {"num_mel_bins": shape[0], "max_length": shape[1]}
        if not settings.pretrained:
            return cls(SMALL_AST | size, classes)
        source = _pretrained(transformers.ASTModel, settings.pretrained)
        network = cls(_architecture(source) | size, classes)
        positions = _resized_positions(source, network.body)
        network.body.load_state_dict(
            source.state_dict() | {"embeddings.position_embeddings": positions}
        )
        return network

    def forward(self, clips: Tensor) -> Tensor:
        return self.head(self.body(clips.transpose(1, 2)).pooler_output)


def _pretrained(kind: Any, name: str) -> Any:
    transformers.logging.set_verbosity_error()
    source = pretrained_source(name)
    try:
        found = transformers.AutoConfig.from_pretrained(**source).model_type
        if found != kind.config_class.model_type:
            raise ValueError(f"it is a {found} model")
        return kind.from_pretrained(**source, use_safetensors=True)
    except (OSError, ValueError) as error:
        raise UserError(f"The pretrained weights '{name}' cannot be loaded: {error}") from None


def _architecture(source: Any) -> dict[str, Any]:
    unused = ("id2label", "label2id", "architectures")
    return {key: value for key, value in source.config.to_diff_dict().items() if key not in unused}


def _resized_positions(source: Any, target: Any) -> Tensor:
    """A pretrained AST's position embeddings, interpolated to the patches of our clips."""
    tokens, patches = source.embeddings.position_embeddings.detach().tensor_split([2], dim=1)
    grid = patches.transpose(1, 2).unflatten(2, source.embeddings.get_shape(source.config))
    size = target.embeddings.get_shape(target.config)
    resized = nn.functional.interpolate(grid, size, mode="bilinear")
    return torch.cat([tokens, resized.flatten(2).transpose(1, 2)], dim=1)

"""Statistics of a frozen, pretrained audio encoder."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from torch.nn.utils import parametrize
from transformers.models.whisper.modeling_whisper import WhisperEncoder

from medsound.audio.levels import peak_normalised
from medsound.audio.pad import Clip
from medsound.audio.resampling import resample
from medsound.errors import UserError
from medsound.features.extractor import Extractor
from medsound.features.front_ends import FrontEnd, resample_in_silence
from medsound.features.weights import pretrained_source
from medsound.graphs.building import Graph, verified
from medsound.graphs.eight_bits import in_steps, packed
from medsound.graphs.running import Session
from medsound.graphs.tracing import trace
from medsound.parallel import chunks

BATCH = 32


class EncoderExtractor(Extractor):
    """The mean and spread over time of every layer. Whole clips go in, so length plays no part."""

    kind = "encoder"
    has_graph = True
    _session: Session | None = None

    def __init__(self, rate: int, settings: dict[str, Any], folder: Path | None = None) -> None:
        super().__init__(rate, settings)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        name = str(folder.absolute() if folder else settings["name"])
        source = pretrained_source(name)
        try:
            self.frontend = transformers.AutoFeatureExtractor.from_pretrained(**source)
            network = _load(source, settings["layers"], saved_by_us=folder is not None)
        except (OSError, ValueError) as error:
            raise UserError(f"The encoder '{name}' cannot be loaded: {error}") from None
        # Only a model of format 1 has a saved encoder, and it was trained with soxr's own ends
        # and with exact weights.
        self.resample = resample if folder else resample_in_silence
        if not folder:
            _round_weights(network)
        self.top_hz = min(rate, self.frontend.sampling_rate) / 2
        self.statistics = LayerStatistics(network).eval()

    def __call__(self, clips: list[Clip]) -> np.ndarray:
        """Once there is a graph, a CPU runs that, which takes two thirds of torch's time."""
        if self._session and self.device == "cpu":
            return self._session(np.array([clip.samples for clip in clips]))
        return self.in_torch(clips)

    @torch.no_grad()
    def in_torch(self, clips: list[Clip]) -> np.ndarray:
        rate, name = self.frontend.sampling_rate, self.statistics.network.main_input_name
        sounds = [peak_normalised(self.resample(clip.samples, self.rate, rate)) for clip in clips]
        rows = []
        for batch in chunks(sounds, BATCH):
            inputs = self.frontend(
                batch, sampling_rate=rate, padding="longest", return_tensors="pt"
            )
            rows.append(self.statistics(inputs[name].to(self.device)))
        return torch.cat(rows).cpu().numpy()

    def graph(self, length: int) -> Graph:
        noise = np.random.default_rng(0).standard_normal((3, length), np.float32)
        expected = self.in_torch([Clip(samples, slice(None)) for samples in noise])
        whole = nn.Sequential(FrontEnd(self.frontend, self.rate, length), self.statistics)
        graph = verified(packed(trace(whole, noise)), noise, expected)
        self._session = Session(graph.SerializeToString())
        return graph

    def move_to(self, device: str) -> None:
        self.device = device
        self.statistics.to(device)

    def identity(self) -> object:
        """The weights themselves count, since a name can come to mean other ones."""
        weights = hashlib.sha256()
        for tensor in self.statistics.state_dict().values():
            weights.update(tensor.cpu().contiguous().numpy().data)
        configs = (
            part.to_json_string() for part in (self.frontend, self.statistics.network.config)
        )
        return super().identity(), weights.hexdigest(), *configs


class LayerStatistics(nn.Module):
    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network

    def forward(self, inputs: Tensor) -> Tensor:
        if isinstance(self.network, WhisperEncoder):
            # Whisper expects 30 s. Keeping only the positions that a clip has spares the padding.
            positions = int(inputs.shape[-1]) // 2
            inputs = inputs[..., : 2 * positions]
            if positions != self.network.config.max_source_positions:
                kept = self.network.embed_positions.weight[:positions]
                self.network.embed_positions = nn.Embedding.from_pretrained(kept)
                self.network.config.max_source_positions = positions
        layers = self.network(inputs, output_hidden_states=True).hidden_states
        pooled = [pool(layer, dim=1) for layer in layers for pool in (torch.mean, torch.std)]
        return torch.cat(pooled, dim=1)


def _round_weights(network: nn.Module) -> None:
    """To 8 bits. The graph is stored several times in a study, and once in each exported model."""
    for layer in list(network.modules()):
        if isinstance(layer, nn.Linear | nn.Conv1d | nn.Conv2d):
            if parametrize.is_parametrized(layer, "weight"):
                parametrize.remove_parametrizations(layer, "weight")
            numbers, steps = in_steps(layer.weight.detach().numpy(), axis=0)
            layer.weight.data = torch.from_numpy(numbers * steps)


def _load(source: dict[str, Any], layers: int | None, *, saved_by_us: bool) -> Any:
    config = transformers.AutoConfig.from_pretrained(**source)
    config.num_hidden_layers = min(layers or config.num_hidden_layers, config.num_hidden_layers)
    options = {**source, "config": config, "use_safetensors": True, "dtype": torch.float32}
    if config.model_type != "whisper":
        return transformers.AutoModel.from_pretrained(**options)
    if saved_by_us:
        return WhisperEncoder.from_pretrained(**options)
    return transformers.WhisperModel.from_pretrained(**options).encoder

"""Statistics of a frozen, pretrained audio encoder."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from transformers.models.whisper.modeling_whisper import WhisperEncoder

from medsound.audio.decode import resample
from medsound.audio.levels import peak_normalised
from medsound.audio.pad import Clip
from medsound.errors import UserError
from medsound.features.extractor import Extractor
from medsound.features.weights import pretrained_source
from medsound.parallel import chunks

BATCH = 32


class EncoderExtractor(Extractor):
    """The mean and spread over time of every layer. Whole clips go in, so length plays no part."""

    kind = "encoder"
    per_clip = False

    def __init__(self, rate: int, settings: dict[str, Any], folder: Path | None = None) -> None:
        super().__init__(rate, settings)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        name = str(folder.absolute() if folder else settings["name"])
        source = pretrained_source(name)
        try:
            self.frontend = transformers.AutoFeatureExtractor.from_pretrained(**source)
            self.network = _load(source, settings["layers"], saved_by_us=folder is not None)
        except (OSError, ValueError) as error:
            raise UserError(f"The encoder '{name}' cannot be loaded: {error}") from None

    @torch.no_grad()
    def __call__(self, clips: list[Clip]) -> np.ndarray:
        rate = self.frontend.sampling_rate
        sounds = [peak_normalised(resample(clip.samples, self.rate, rate)) for clip in clips]
        self.network.to(self.device)
        statistics = []
        for batch in chunks(sounds, BATCH):
            inputs = self.frontend(
                batch, sampling_rate=rate, padding="longest", return_tensors="pt"
            )
            layers = self._layers(inputs[self.network.main_input_name].to(self.device))
            pooled = [pool(layer, dim=1) for layer in layers for pool in (torch.mean, torch.std)]
            statistics.append(torch.cat(pooled, dim=1))
        return torch.cat(statistics).cpu().numpy()

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.frontend.save_pretrained(folder)
        self.network.save_pretrained(folder)

    def _layers(self, inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        if isinstance(self.network, WhisperEncoder):
            # Whisper expects 30 s. Keeping only the positions that a clip has spares the padding.
            positions = inputs.shape[-1] // 2
            inputs = inputs[..., : 2 * positions]
            kept = self.network.embed_positions.weight[:positions]
            self.network.embed_positions = torch.nn.Embedding.from_pretrained(kept)
            self.network.config.max_source_positions = positions
        return self.network(inputs, output_hidden_states=True).hidden_states


def _load(source: dict[str, Any], layers: int | None, *, saved_by_us: bool) -> Any:
    config = transformers.AutoConfig.from_pretrained(**source)
    config.num_hidden_layers = min(layers or config.num_hidden_layers, config.num_hidden_layers)
    options = {"config": config, "use_safetensors": True, "dtype": torch.float32}
    if config.model_type != "whisper":
        return transformers.AutoModel.from_pretrained(**source, **options).eval()
    if saved_by_us:
        return WhisperEncoder.from_pretrained(**source, **options).eval()
    return transformers.WhisperModel.from_pretrained(**source, **options).encoder.eval()

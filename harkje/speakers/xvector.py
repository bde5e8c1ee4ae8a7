"""Hugging Face's speaker verification models, such as `microsoft/wavlm-base-plus-sv`."""

from pathlib import Path

import torch
from torch import Tensor, nn

from harkje.acoustic.pretrained import from_pretrained, load_network, save_pretrained
from harkje.audio.media import SAMPLE_RATE
from harkje.errors import HarkjeError


class XVector(nn.Module):
    def __init__(self, name: str) -> None:
        from transformers import AutoFeatureExtractor, AutoModelForAudioXVector

        super().__init__()
        self.model = load_network(AutoModelForAudioXVector, name, torch.float32)
        self.extractor = from_pretrained(AutoFeatureExtractor, name)
        if getattr(self.extractor, "sampling_rate", None) != SAMPLE_RATE:
            raise HarkjeError("this model does not take speech at 16 kHz; name another", name)

    def save(self, folder: Path) -> None:
        save_pretrained(self.model, folder)
        save_pretrained(self.extractor, folder)

    def forward(self, clips: Tensor) -> Tensor:
        inputs = self.extractor(list(clips.cpu().numpy()), sampling_rate=SAMPLE_RATE, return_tensors="pt")
        return self.model(inputs[self.extractor.model_input_names[0]].to(clips.device)).embeddings

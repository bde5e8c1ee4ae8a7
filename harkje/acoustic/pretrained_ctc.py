"""A finished Hugging Face CTC model, as one more acoustic model."""

from collections.abc import Iterable

import torch

from harkje.acoustic.encoders import HubEncoder
from harkje.acoustic.model import Voices
from harkje.acoustic.network import LogProbs
from harkje.acoustic.pretrained import from_pretrained
from harkje.acoustic.settings import Precision
from harkje.acoustic.workers import map_windows
from harkje.audio.media import Samples
from harkje.errors import HarkjeError
from harkje.lexicon.units import Units


class PretrainedCtc:
    def __init__(self, name: str, precision: Precision = "auto") -> None:
        from transformers import MODEL_FOR_CTC_MAPPING, AutoConfig, AutoModelForCTC, AutoTokenizer

        config = from_pretrained(AutoConfig, name)
        if type(config) not in MODEL_FOR_CTC_MAPPING:
            raise HarkjeError(f"this is a {config.model_type} model; name a CTC model or a Harkje model folder", name)
        self._encoder = HubEncoder(name, precision, AutoModelForCTC)
        self.frame_shift = self._encoder.frame_shift
        self.window = self._encoder.window
        self.pads = self._encoder.pads

        tokenizer = from_pretrained(AutoTokenizer, name)
        names = {number: symbol for symbol, number in tokenizer.get_vocab().items()}
        symbols = [names.get(number, f"<unused {number}>") for number in range(config.vocab_size)]
        delimiter = tokenizer.special_tokens_map.get("word_delimiter_token")  # the attribute forgets what was saved
        boundary = next((symbols.index(symbol) for symbol in (delimiter, "|", " ") if symbol in symbols), None)
        self.units = Units.foreign(symbols, config.pad_token_id, boundary)  # its CTC loss took padding as the blank

    @torch.inference_mode()
    def hear(self, samples: Samples, voices: Voices = (), padded: bool = True) -> tuple[LogProbs, None]:
        return self._encoder(torch.from_numpy(samples)).float().log_softmax(-1).cpu().numpy(), None

    def log_probs(self, clips: Iterable[Samples]) -> list[LogProbs]:
        return [log_probs for log_probs, _ in map_windows(self.hear, clips)]

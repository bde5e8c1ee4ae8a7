"""Speech recognition for code-switched meetings: `harkje.Recognizer(model).transcribe(path)`."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from harkje.errors import HarkjeError

if TYPE_CHECKING:
    from harkje.adaptation.folder import adapt
    from harkje.recognizer import Recognizer
    from harkje.transcript import Transcript, Word

# ONNX Runtime, which runs the voice activity detector, would otherwise report its use to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__version__ = "0.1.0"
__all__ = ["HarkjeError", "Recognizer", "Transcript", "Word", "adapt"]
_HOMES = {
    "Recognizer": "harkje.recognizer",
    "Transcript": "harkje.transcript",
    "Word": "harkje.transcript",
    "adapt": "harkje.adaptation.folder",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the text tools never load torch.
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

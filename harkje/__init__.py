"""Speech recognition for code-switched meetings: `harkje.Recognizer(model).transcribe(path)`."""

from typing import TYPE_CHECKING, Any

from harkje.errors import HarkjeError
from harkje.transcript import Transcript, Word

if TYPE_CHECKING:
    from harkje.recognizer import Recognizer

__version__ = "0.1.0"
__all__ = ["HarkjeError", "Recognizer", "Transcript", "Word"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the text tools never load torch.
    if name == "Recognizer":
        from harkje.recognizer import Recognizer

        return Recognizer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

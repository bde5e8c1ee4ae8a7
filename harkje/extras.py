"""Optional parts of Harkje, whose libraries are installed on request."""

import shlex
import sys
from importlib.util import find_spec

from harkje.errors import HarkjeError

_MODULES = {
    "graph": ("kaldifst", "kaldilm"),
    "onnx": ("onnxscript",),
    "parquet": ("pyarrow",),
    "serve": ("fastapi", "python_multipart", "uvicorn", "websockets"),
    "slurm": ("submitit",),
    "whisper": ("faster_whisper",),
}


def require_extra(name: str, purpose: str) -> None:
    """Stop with the command that installs an extra, unless it is there."""
    if not all(map(find_spec, _MODULES[name])):
        command = shlex.join([sys.executable, "-m", "pip", "install", f"harkje[{name}]"])
        raise HarkjeError(f"{purpose} needs the extra `{name}`; install it with: {command}")

"""The front end's output for one split, on disk: `frames.f16` holds all windows, and `windows.jsonl` says where."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from harkje.acoustic.frontends import FrontEnd
from harkje.acoustic.packing import Window
from harkje.acoustic.settings import FeatureSettings
from harkje.acoustic.workers import map_windows
from harkje.audio.media import SAMPLE_RATE
from harkje.errors import HarkjeError
from harkje.files import read_json, write_json
from harkje.progress import progress

_BYTES = 2  # float16


@dataclass(frozen=True, slots=True)
class StoredWindow:
    first: int
    frames: int
    padded: bool
    spans: list[tuple[str, int, int]]  # utterance id, and its frames within the window


class Features:
    def __init__(self, folder: Path) -> None:
        form = read_json(folder / "frames.json")
        self.dimension = self._stored_dimension = int(form["dimension"])
        self.frame_shift: float = form["frame_shift"]
        with (folder / "windows.jsonl").open("rb") as index:
            self.windows = [StoredWindow(**json.loads(line)) for line in index]
        self._path = folder / "frames.f16"

    def read(self, window: StoredWindow) -> Tensor:
        """Read, not mapped, so that memory does not grow with the corpus."""
        size = self._stored_dimension
        values = np.fromfile(self._path, "<f2", window.frames * size, offset=window.first * size * _BYTES)
        return torch.from_numpy(values).view(-1, size)


def extract(windows: Sequence[Window], front_end: FrontEnd, settings: FeatureSettings, folder: Path) -> None:
    """Write the features of `windows` to `folder`, going on after the last whole window that is there."""
    shift, frame_bytes = front_end.frame_shift, front_end.dimension * _BYTES

    def compute(window: Window) -> tuple[Window, Tensor, list[tuple[str, int, int]]]:
        samples, ends = window.render(settings)
        frames = front_end(torch.from_numpy(samples), window.padded).to("cpu", torch.float16)
        edges = pairwise(min(round(end / SAMPLE_RATE / shift), len(frames)) for end in [0, *ends])
        return window, frames, [(clip.utterance.id, *edge) for clip, edge in zip(window.clips, edges, strict=True)]

    write_json(folder / "frames.json", {"dimension": front_end.dimension, "frame_shift": shift})
    with (folder / "frames.f16").open("ab") as data, (folder / "windows.jsonl").open("a+b") as index:
        index.seek(0)
        done = total = index_size = 0
        for line in index:
            if not line.endswith(b"\n") or (end := total + json.loads(line)["frames"]) * frame_bytes > data.tell():
                break
            done, total, index_size = done + 1, end, index_size + len(line)
        index.truncate(index_size)
        data.truncate(total * frame_bytes)
        _check_space(folder, sum(window.seconds for window in windows[done:]) / shift * frame_bytes)
        results = map_windows(compute, windows[done:])
        for window, frames, spans in progress(results, folder.name, total=len(windows), initial=done, unit="window"):
            data.write(frames.numpy().tobytes())
            entry = {"first": total, "frames": len(frames), "padded": window.padded, "spans": spans}
            index.write(json.dumps(entry).encode() + b"\n")
            index.flush()
            total += len(frames)


def _check_space(folder: Path, needed: float) -> None:
    if needed > (free := shutil.disk_usage(folder).free):
        raise HarkjeError(
            f"the features need {needed / 1e9:.1f} GB, and the disk has {free / 1e9:.1f} GB free; "
            "make room, or lower features.copies",
            folder,
        )

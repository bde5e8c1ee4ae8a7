"""The front end's output for one split, kept on disk: `frames.f16` holds all windows, and `index.json` says where."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from harkje.acoustic.frontends import FrontEnd
from harkje.acoustic.packing import Window
from harkje.acoustic.workers import map_windows
from harkje.errors import HarkjeError
from harkje.files import read_json, write_json
from harkje.progress import progress

_BYTES = 2  # float16


@dataclass(frozen=True)
class StoredWindow:
    first: int
    frames: int
    spans: list[tuple[str, int, int]]  # utterance id, and its frames within the window


class Features:
    def __init__(self, folder: Path) -> None:
        index = read_json(folder / "index.json")
        self.dimension: int = index["dimension"]
        self.frame_shift: float = index["frame_shift"]
        self.windows = [StoredWindow(**window) for window in index["windows"]]
        self._path = folder / "frames.f16"

    def read(self, window: StoredWindow) -> Tensor:
        """Read, not mapped, so that memory does not grow with the corpus."""
        offset, count = window.first * self.dimension * _BYTES, window.frames * self.dimension
        return torch.from_numpy(np.fromfile(self._path, "<f2", count, offset=offset)).view(-1, self.dimension)


def extract(windows: Sequence[Window], front_end: FrontEnd, folder: Path) -> None:
    """Write the features of `windows` to `folder`, going on after the last whole window that is there."""
    shift, frame_bytes = front_end.frame_shift, front_end.dimension * _BYTES
    stored, total = [], 0
    for window in windows:
        spans = [(name, round(start / shift), round(end / shift)) for name, start, end in window.spans()]
        stored.append(StoredWindow(total, round(window.seconds / shift), spans))
        total += stored[-1].frames

    def compute(number: int) -> bytes:
        frames = front_end(windows[number].samples()).to("cpu", torch.float16)
        # An encoder's convolutions may lose the last frame or two.
        return frames[torch.arange(stored[number].frames).clamp(max=len(frames) - 1)].numpy().tobytes()

    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "frames.f16").open("ab") as file:
        done = sum((window.first + window.frames) * frame_bytes <= file.tell() for window in stored)
        kept = file.truncate(sum(window.frames for window in stored[:done]) * frame_bytes)
        if (needed := total * frame_bytes - kept) > (free := shutil.disk_usage(folder).free):
            raise HarkjeError(
                f"the features need {needed / 1e9:.1f} GB, and the disk has {free / 1e9:.1f} GB free", folder
            )
        results = map_windows(compute, range(done, len(windows)))
        for frames in progress(results, f"features of {folder.name}", total=len(windows), initial=done, unit="window"):
            file.write(frames)
    index = {"dimension": front_end.dimension, "frame_shift": shift, "windows": [vars(window) for window in stored]}
    write_json(folder / "index.json", index)

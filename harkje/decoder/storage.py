"""A decoder's folder: its description and words as JSON, and its graph as arrays that are mapped into memory."""

from pathlib import Path
from typing import Literal

import numpy as np

from harkje.decoder.confidence import Calibration
from harkje.decoder.graph import Graph, is_sound
from harkje.decoder.settings import DecodeSettings
from harkje.errors import HarkjeError
from harkje.files import read_json, write_json
from harkje.settings import Settings, check

HEADER = "decoder.json"


class Header(Settings):
    format_version: Literal[1] = 1
    languages: tuple[str, ...]
    settings: DecodeSettings
    calibration: Calibration
    words: list[str]


def write_graph(folder: Path, header: Header, graph: Graph) -> None:
    write_json(folder / HEADER, header.model_dump())
    for name, array in graph._asdict().items():
        np.save(folder / f"{name}.npy", array)


def read_header(folder: Path) -> Header:
    return check(Header, read_json(folder / HEADER), folder / HEADER)


def read_graph(folder: Path, header: Header, units: int, lm_words: int) -> Graph:
    graph = Graph(*(_read_array(folder / f"{name}.npy") for name in Graph._fields))
    if not is_sound(graph, units, len(header.words), lm_words, len(header.languages)):
        raise HarkjeError("the files of this decoder are damaged or do not belong together; copy it again", folder)
    return graph


def _read_array(path: Path) -> np.ndarray:
    try:
        return np.asarray(np.load(path, mmap_mode="r"))
    except (ValueError, EOFError):
        raise HarkjeError("this file is damaged; copy the model again", path) from None

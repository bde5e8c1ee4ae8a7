"""A decoder's folder: its description and words as JSON, and its graph as arrays that are mapped into memory."""

from pathlib import Path
from typing import Literal

import numpy as np

from harkje.arrays import damaged, read_array
from harkje.decoder.confidence import Calibration
from harkje.decoder.graph import ARC, ENTRANCE, ENTRY, NODE, Graph, unsound_part
from harkje.decoder.settings import DecodeSettings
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
    parts = zip(Graph._fields, (NODE, ARC, ENTRY, ENTRANCE), strict=True)
    graph = Graph(*(read_array(folder / f"{name}.npy", dtype) for name, dtype in parts))
    if name := unsound_part(graph, units, len(header.words), lm_words, len(header.languages)):
        raise damaged(folder / f"{name}.npy")
    return graph

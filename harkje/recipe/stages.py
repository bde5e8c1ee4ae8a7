"""The stages in order, and the folder that each one writes."""

from pathlib import Path

STAGES = (
    "data", "text", "speakers", "lexicon", "lm", "features",
    "train", "neural-lm", "decode", "rescore", "score", "export",
)  # fmt: skip
OUTPUTS = (*STAGES[:-1], "model")


def stage_making(name: str) -> int:
    return OUTPUTS.index(Path(name).parts[0])

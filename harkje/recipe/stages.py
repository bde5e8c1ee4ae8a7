"""The stages in order, and the folder that each one writes."""

from pathlib import Path

STAGES = (
    "data", "text", "speakers", "lexicon", "lm", "features",
    "train", "neural-lm", "decode", "rescore", "score", "export",
)  # fmt: skip
OUTPUTS = (*STAGES[:-1], "model")
HEAVY = (5, 6, 7)  # the stages that Slurm runs
TRAINING = (6, 7)  # the stages that several processes can share
HARVESTED = Path("rounds/harvested")  # in the work folder: a corpus that stage 0 adds, if rounds of harvesting made it


def stage_number(text: str) -> int:
    """A stage is given by its name or its number."""
    if text in STAGES:
        return STAGES.index(text)
    if text.isdecimal() and int(text) < len(STAGES):
        return int(text)
    raise ValueError(f"'{text}' is no stage; use 0 to {len(STAGES) - 1}, or one of {', '.join(STAGES)}")

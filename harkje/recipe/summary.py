"""What a run prints at its end, also when every stage was up to date."""

from pathlib import Path

from harkje.files import read_text
from harkje.recipe.stages import STAGES


def summary(work: Path, last_stage: int) -> str:
    lines = []
    if last_stage >= STAGES.index("score") and (work / "score/RESULTS.md").exists():
        lines.append(read_text(work / "score/RESULTS.md"))
    if last_stage >= STAGES.index("export") and (work / "model").exists():
        lines.append(f"Model:     {work / 'model'}")
        lines += [f"Subtitles: {path}" for path in work.glob("example/*.srt")]
    return "".join(f"{line}\n" for line in lines)

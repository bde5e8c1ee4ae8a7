"""Rounds of harvesting and training: each model labels the recordings for the next.

rounds/<n>/             what round n harvested, and in teacher.json the scores of the model that did it
rounds/harvested/       the harvest that stage 0 adds to the training set
rounds/origin.json      the settings and recordings of all rounds; when those change, the rounds start again
"""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from harkje.corpora.utterance import SPLITS
from harkje.errors import HarkjeError
from harkje.files import read_json, read_text, write_json, write_text
from harkje.model_names import model_version
from harkje.recipe.runner import run_stages
from harkje.recipe.stage import Stage
from harkje.recipe.stages import HARVESTED, STAGES
from harkje.recipe.work import Work

if TYPE_CHECKING:  # a run with no rounds should start quickly
    from harkje.harvest.meetings import Meeting

TEACHER = "teacher.json"  # written last
log = logging.getLogger("harkje")


def run_rounds(work: Work, last_stage: int) -> None:
    """Do the rounds that are left, up to the last harvest. The caller then runs the stages on that."""
    settings, folder = work.config.harvest, work.folder / "rounds"
    meetings, teacher = _sources(work, folder) if settings.rounds else ([], "")
    latest = None
    for number in range(1, settings.rounds + 1):
        if not (folder / str(number) / TEACHER).exists():
            if not teacher and last_stage < len(STAGES) - 1:
                log.warning("warning: round %d of harvesting waits for a run to the last stage", number)
                break
            _pool(work, latest)
            run_stages(work, 0, 0 if teacher else last_stage)
            log.info("round %d of %d: harvesting", number, settings.rounds)
            _harvest(work, meetings, teacher, folder / str(number))
        latest, teacher = folder / str(number), ""
    _pool(work, latest)


def _sources(work: Work, folder: Path) -> tuple[list["Meeting"], str]:
    """The meetings and the first teacher. Rounds that were made from others are removed."""
    from harkje.harvest.meetings import find_meetings

    settings, notes = work.config.harvest, Stage(work, 0, folder)
    if not (meetings := find_meetings(notes.find(settings.recordings))):
        raise HarkjeError(f"harvest: no recording matches {', '.join(settings.recordings)}; check --corpus-root")
    teacher = settings.teacher and notes.model(settings.teacher)
    files = {str(path): work.digests.of(path) for meeting in meetings for path in meeting.files}
    version = teacher and (work.digests.of(Path(teacher)) or model_version(teacher))
    origin = {**settings.model_dump(mode="json", exclude={"rounds"}), "files": files, "teacher": version}
    if (stored := folder / "origin.json").exists() and read_json(stored) != origin:
        log.info("the harvest settings or the recordings have changed, so the rounds start again")
        shutil.rmtree(folder)
    write_json(stored, origin)
    return meetings, teacher


def _harvest(work: Work, meetings: Sequence["Meeting"], teacher: str, folder: Path) -> None:
    from harkje.corpora.manifests import read_manifest
    from harkje.harvest.folder import gather, report_lines
    from harkje.harvest.harvester import Harvester
    from harkje.harvest.teacher import open_teacher

    options, languages, model = work.config.harvest, work.config.languages, teacher or str(work.folder / "model")
    if len(languages) == 1:
        options = options.model_copy(update={"language": languages[0]})
    said = (each for split in SPLITS for each in read_manifest(work.folder / f"data/{split}.jsonl"))
    transcribed = {path.resolve() for path in {each.audio for each in said if each.corpus != HARVESTED.name}}
    new = [meeting for meeting in meetings if meeting.media.resolve() not in transcribed]
    if len(new) < len(meetings):  # or the test set would be trained on
        log.warning("warning: %d recordings are in a corpus already, and are not harvested", len(meetings) - len(new))
    harvester = Harvester(open_teacher(model, options.language), options)
    for error in gather(new, harvester.harvest, model_version(model), folder):
        log.warning("warning: not harvested: %s", error)
    log.info("%s", "\n".join(report_lines(folder)))
    if not (folder / "train.jsonl").stat().st_size:
        raise HarkjeError("nothing was harvested; check the recordings, or lower harvest.min_confidence", folder)
    write_json(folder / TEACHER, {"model": teacher} if teacher else read_json(work.folder / "model/scores.json"))


def _pool(work: Work, harvest: Path | None) -> None:
    pooled = work.folder / HARVESTED / "train.jsonl"
    if harvest:
        write_text(pooled, read_text(harvest / "train.jsonl"))
    else:
        pooled.unlink(missing_ok=True)

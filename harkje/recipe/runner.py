"""Runs the stages whose inputs or settings have changed."""

import logging
import os
import runpy
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harkje.errors import HarkjeError
from harkje.files import read_json, replace_folder, write_json
from harkje.recipe.slurm import run_as_job
from harkje.recipe.stage import Stage
from harkje.recipe.stages import HEAVY, OUTPUTS, STAGES, TRAINING
from harkje.recipe.team import call
from harkje.recipe.work import IN_JOB, Work

log = logging.getLogger("harkje")


def run_stages(work: Work, first: int, last: int, force: bool = False) -> None:
    for number in range(last + 1):
        script, title = work.script(number), f"stage {number} ({STAGES[number]})"
        if script is None:
            if _stamp(work, number).exists() and (left := work.folder / OUTPUTS[number]).exists():
                log.warning("warning: %s is skipped, but later stages read %s until you delete it", title, left)
        elif number < first:
            if _stamp(work, number).exists() and (reason := _reason_to_run(work, number)):
                log.warning("warning: %s is out of date (%s); --stage %d would renew it", title, reason, number)
        elif reason := "forced" if force else _reason_to_run(work, number):
            with _logging_to(work.folder / "log" / f"{number:02}_{STAGES[number]}.log"):
                log.info("%s: %s", title, reason)
                started = time.monotonic()
                if work.config.slurm and _is_heavy(work, number) and IN_JOB not in os.environ:
                    run_as_job(work, number, work.config.slurm)
                else:
                    _run(work, number, script)
                log.info("%s: done in %.1f s", title, time.monotonic() - started)
        else:
            log.info("%s: up to date", title)
        work.digests.save()


def follow(work: Work, number: int) -> None:
    """Take part in a stage that another process leads; only that one's output is kept."""
    log.setLevel(logging.WARNING)
    script = work.script(number)
    with tempfile.TemporaryDirectory() as scratch:
        runpy.run_path(str(script))["run"](Stage(work, number, Path(scratch)))


def _is_heavy(work: Work, number: int) -> bool:
    return number in HEAVY and (STAGES[number] != "neural-lm" or work.config.neural_lm.enabled)


def _stamp(work: Work, number: int) -> Path:
    return work.state / f"{number:02}.json"


def _reason_to_run(work: Work, number: int) -> str | None:
    if not _stamp(work, number).exists():
        return "first run"
    stamp = read_json(_stamp(work, number))
    for name in stamp["made"]:
        if not (work.folder / name).exists():
            return f"{name} is missing"
    for key, state in stamp["used"].items():
        kind, _, name = key.partition(":")
        if work.observe(kind, name) != state:
            subjects = {"script": "its script", "glob": f"the list of {name}", "setting": f"setting {name}"}
            subjects["pack"] = f"the language pack {name}"
            return f"{subjects.get(kind, name)} changed"
    return None


def _run(work: Work, number: int, script: Path) -> None:
    drafts = work.state / "drafts"
    shutil.rmtree(drafts, ignore_errors=True)  # left by a run that was killed
    stage = Stage(work, number, drafts / OUTPUTS[number])
    stage.output.mkdir(parents=True)
    stage.note("script", str(number))
    if "run" not in (names := runpy.run_path(str(script))):
        raise HarkjeError("a stage script has to define run(stage)", script)
    if number in TRAINING:
        call(number)
    names["run"](stage)

    made = sorted(file.relative_to(drafts).as_posix() for file in drafts.rglob("*") if file.is_file())
    _stamp(work, number).unlink(missing_ok=True)
    for draft in list(drafts.iterdir()):
        replace_folder(draft, output := work.folder / draft.name)
        if not any(output.iterdir()):  # the recipe has this stage switched off
            output.rmdir()
    write_json(_stamp(work, number), {"used": stage.used, "made": made})


@contextmanager
def _logging_to(path: Path) -> Iterator[None]:
    path.parent.mkdir(exist_ok=True)
    handler = logging.FileHandler(path, encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    log.addHandler(handler)
    try:
        yield
    except BaseException as error:
        handler.handle(logging.makeLogRecord({"msg": f"stopped: {type(error).__name__}: {error}"}))
        raise
    finally:
        log.removeHandler(handler)
        handler.close()

"""The work folder: what it remembers, and the present state of everything that a stage can depend on."""

import glob
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from harkje import __version__
from harkje.errors import HarkjeError
from harkje.files import read_json, read_text, write_json
from harkje.recipe.config import Config, parse_config
from harkje.recipe.digests import Digests
from harkje.recipe.stages import OUTPUTS, STAGES
from harkje.settings import check
from harkje.share import SHARE, pack_folders

STATE = ".state"
IN_JOB = "HARKJE_IN_JOB"  # set in a Slurm job, for which the run that sent it holds the lock


class Work:
    def __init__(self, folder: Path, recipe: Path, corpus_root: Path, config: Config) -> None:
        self.folder = folder
        self.recipe = recipe
        self.corpus_root = corpus_root
        self.config = config
        self.state = folder / STATE
        self.digests = Digests(self.state / "digests.json")

    def script(self, number: int) -> Path | None:
        """A stage's script: the recipe's own if it has one."""
        if STAGES[number] in self.config.skip:
            return None
        for folder in (self.recipe / "local", SHARE / "local"):
            scripts = sorted(path for path in folder.glob("*.py") if re.match(f"0*{number}[_-]", path.name))
            if len(scripts) > 1:
                raise HarkjeError(f"{scripts[0].name} and {scripts[1].name} are both stage {number}; keep one", folder)
            if scripts:
                return scripts[0]
        return None

    def observe(self, kind: str, name: str) -> Any:
        """The state of one dependency, as JSON."""
        match kind:
            case "setting":
                return self.config.model_dump(mode="json", include={name})[name]
            case "input":
                return self.digests.of(self.folder / name)
            case "exists":
                return (self.folder / name).exists()
            case "source":
                return self.digests.of(Path(name))
            case "glob":
                return self._matches(name)
            case "pack":
                return [digest for folder in pack_folders() if (digest := self.digests.of(folder / name))]
            case "script":
                script = self.script(int(name))
                return script and [__version__, self.digests.of(script)]
        raise ValueError(f"unknown kind of dependency: {kind}")

    def _matches(self, pattern: str) -> list[str]:
        root = self.corpus_root
        for prefix, folder in (("{share}/", SHARE), ("{recipe}/", self.recipe), ("~/", Path("~").expanduser())):
            if pattern.startswith(prefix):
                root, pattern = folder, pattern.removeprefix(prefix)
        if (root / pattern).exists():  # a name such as `Ried [2024]` is no pattern
            return [str(root / pattern)]
        # Path.glob refuses absolute patterns, and matches hidden files.
        matches = (root / match for match in glob.glob(pattern, root_dir=root, recursive=True))  # noqa: PTH207
        return sorted(str(match) for match in matches if not match.is_relative_to(self.folder))


@contextmanager
def open_work(folder: Path, recipe: Path, corpus_root: Path | None, configs: Sequence[Path]) -> Iterator[Work]:
    """Take the work folder for one run. Whatever is not given now is as it was given last."""
    folder, recipe = folder.resolve(), recipe.resolve()
    if not (recipe / "recipe.yaml").is_file():
        raise HarkjeError("this is no recipe, as it has no recipe.yaml; make one with `harkje new`", recipe)
    taken = [name for name in (*OUTPUTS, "example", "cache", "rounds") if (folder / name).exists()]
    if taken and not (folder / STATE).is_dir():
        raise HarkjeError(f"this is no work folder, and a stage would replace its '{taken[0]}'; name another", folder)
    (folder / STATE).mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / STATE / ("job-lock" if IN_JOB in os.environ else "lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise HarkjeError("another run is using this work folder; wait for it, or name another", folder) from None
    try:
        yield _recall(folder, recipe, corpus_root, configs)
    finally:
        shutil.rmtree(folder / STATE / "drafts", ignore_errors=True)
        lock.release()


def visit_work(folder: Path, recipe: Path) -> Work:
    """The work folder as the process that has taken it sees it."""
    root = read_json(folder / STATE / "run.json")["corpus_root"] or recipe.resolve()
    return Work(folder.resolve(), recipe.resolve(), Path(root), check(Config, read_json(folder / "settings.json")))


def _recall(folder: Path, recipe: Path, corpus_root: Path | None, configs: Sequence[Path]) -> Work:
    memory = folder / STATE / "run.json"
    last = read_json(memory) if memory.exists() else {"corpus_root": None, "configs": {}}
    root = str(corpus_root.resolve()) if corpus_root else last["corpus_root"]
    if root and not Path(root).is_dir():
        raise HarkjeError("the corpus root is not a folder; give it with --corpus-root", root)
    if configs:
        overrides = {str(path.resolve()): read_text(path) for path in configs}
    else:  # an edit takes effect, and the remembered text stands in for a file that is gone
        overrides = {
            name: read_text(Path(name)) if Path(name).is_file() else text for name, text in last["configs"].items()
        }
    config = parse_config({str(recipe / "recipe.yaml"): read_text(recipe / "recipe.yaml"), **overrides})
    write_json(memory, {"corpus_root": root, "configs": overrides})
    write_json(folder / "settings.json", config.model_dump(mode="json"))
    return Work(folder, recipe, Path(root or recipe), config)

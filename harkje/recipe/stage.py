"""What a stage script works with.

A script asks its `Stage` for every setting and file that it uses. The stage notes each one with its fingerprint,
and those notes later tell whether the script has to run again.
"""

import hashlib
import json
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from harkje.errors import HarkjeError
from harkje.recipe.stages import OUTPUTS, STAGES
from harkje.recipe.work import Work
from harkje.settings import Settings

Section = TypeVar("Section", bound=Settings)


class Stage:
    def __init__(self, work: Work, number: int, output: Path) -> None:
        self.output = output  # an empty folder, which moves into the work folder when the script has finished
        self.used: dict[str, Any] = {}
        self._work = work
        self._name = STAGES[number]

    @property
    def languages(self) -> tuple[str, ...]:
        self.note("setting", "languages")
        return self._work.config.languages

    @property
    def extra(self) -> dict[str, Any]:
        """The recipe's `extra` section, which is free for a user's own scripts."""
        self.note("setting", "extra")
        return self._work.config.extra

    def settings(self, kind: type[Section]) -> Section:
        """The section of the recipe's settings that has this type."""
        name, section = next((name, value) for name, value in self._work.config if type(value) is kind)
        self.note("setting", name)
        return section

    def input(self, name: str) -> Path:
        """A file or folder that an earlier stage made, such as `text/transcripts/train.txt`."""
        if not self.has(name):
            if (top := name.partition("/")[0]) not in OUTPUTS:
                raise HarkjeError(f"no stage makes '{name}'; an input lies in one of {', '.join(OUTPUTS)}")
            number = OUTPUTS.index(top)
            raise HarkjeError(
                f"stage {number} ({STAGES[number]}) makes this and has not done so; run with --stage {number}",
                self._work.folder / name,
            )
        self.note("input", name)
        return self._work.folder / name

    def has(self, name: str) -> bool:
        """Whether an earlier stage made an input that is optional."""
        return self.note("exists", name)

    def find(self, patterns: Iterable[str]) -> list[Path]:
        """What glob patterns match below the corpus root. Pass whatever is then read to `source`."""
        return list(dict.fromkeys(Path(match) for pattern in patterns for match in self.note("glob", pattern)))

    def source(self, path: Path) -> Path:
        """A file or folder from outside the work folder: when its content changes, the stage runs again."""
        self.note("source", str(path))
        return path

    def model(self, name: str) -> str:
        """A pretrained model: its folder if the corpus root has one of this name, and else its name on the hub."""
        folders = self.find([name])
        return str(self.source(folders[0])) if folders else name

    def folder(self, name: str) -> Path:
        """A folder that a setting names, below the corpus root."""
        if not (matches := self.find([name])):
            raise HarkjeError("there is no such folder; check the setting and --corpus-root", name)
        return self.source(matches[0])

    def curves(self) -> Path:
        """Where TensorBoard can follow this stage while it runs."""
        return self._work.folder / "log" / "curves" / self._name

    def use_packs(self) -> None:
        """Declare that the output depends on the language packs of the recipe's languages."""
        for language in self.languages:
            self.note("pack", language)

    def cache(self) -> Path:
        """A folder that outlives this run, until one of the settings and inputs used so far changes."""
        key = hashlib.sha256(json.dumps(self.used, sort_keys=True).encode()).hexdigest()[:16]
        folder = self._work.folder / "cache" / self._name / key
        for outdated in set(folder.parent.glob("*")) - {folder}:
            shutil.rmtree(outdated, ignore_errors=True)  # other processes of torchrun do the same
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def note(self, kind: str, name: str) -> Any:
        """Record the present state of something that the output depends on, and return it."""
        key = f"{kind}:{name}"
        if key not in self.used:
            self.used[key] = self._work.observe(kind, name)
        return self.used[key]

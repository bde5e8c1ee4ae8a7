"""The table of contents of a model folder, `model.json`, by which a folder is known to be whole."""

import shutil
from contextlib import suppress
from pathlib import Path

from harkje import __version__
from harkje.errors import HarkjeError
from harkje.files import read_json, write_json
from harkje.settings import Settings, check

FORMAT_VERSION = 1
CONTENTS = "model.json"
_BINARY = {".npy", ".safetensors"}  # the text files may be edited


class Contents(Settings):
    format: int
    made_by: str
    languages: tuple[str, ...]
    files: dict[str, int]  # name and size


def is_hub_model(model: str | Path) -> bool:
    """Whether this is the name or the folder of a Hugging Face model, and so not one of ours."""
    folder = Path(model)
    return (folder / "config.json").is_file() or not (folder.exists() or folder.is_absolute() or len(folder.parts) > 2)


def copy_part(source: Path, target: Path, without: str = "") -> None:
    shutil.copytree(source, target, copy_function=copy_file, ignore=shutil.ignore_patterns(without))


def copy_file(source: str | Path, target: str | Path) -> None:
    """Weights and arrays, which nobody edits, are hard-linked where the file system allows it."""
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    if Path(source).suffix in _BINARY:
        with suppress(OSError):
            Path(target).hardlink_to(Path(source).resolve())  # the hub's cache holds symbolic links
            return
    shutil.copyfile(source, target)


def seal(folder: Path, languages: tuple[str, ...], without: str = "") -> None:
    """List the files that recognition needs, which are all that `folder` holds so far."""
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file() and path != folder / without)
    files = {path.relative_to(folder).as_posix(): path.stat().st_size for path in paths}
    contents = Contents(format=FORMAT_VERSION, made_by=f"harkje {__version__}", languages=languages, files=files)
    write_json(folder / CONTENTS, contents.model_dump())


def verify(folder: Path) -> Contents:
    missing = "this file of the model is missing; copy the whole model folder again"
    if not (folder / CONTENTS).is_file():
        raise HarkjeError(f"{missing}, or name the folder that stage 11 wrote", folder / CONTENTS)
    stored = read_json(folder / CONTENTS)
    if isinstance(stored, dict) and isinstance(version := stored.get("format"), int) and version > FORMAT_VERSION:
        raise HarkjeError(
            f"the model has format {version}, and this Harkje reads {FORMAT_VERSION}; upgrade Harkje", folder
        )
    contents = check(Contents, stored, folder / CONTENTS)
    for name, size in contents.files.items():
        path = folder / name
        if not path.is_file():
            raise HarkjeError(missing, path)
        path.open("rb").close()  # safetensors would call a file that may not be read missing
        if path.suffix in _BINARY and path.stat().st_size != size:
            raise HarkjeError(f"this has {path.stat().st_size} bytes instead of {size}; copy the file again", path)
    return contents

"""Kaldi data folders: `text` and `wav.scp`, with `segments`, `utt2spk` and `utt2lang` if they are there."""

import hashlib
import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from harkje.corpora.brackets import Markup
from harkje.corpora.corpus import TO_THE_END, Corpus, Place
from harkje.corpora.readers.layout import UNDIVIDED, Layout, seconds, split_named, walk
from harkje.corpora.utterance import Span, Utterance, join_spans
from harkje.errors import HarkjeError
from harkje.files import atomic
from harkje.tables import read_keyed_lines
from harkje.tags import split_tag

_NON_WORD = re.compile(r"<[^<>\s]+>|!SIL", re.IGNORECASE)


def tagged_spans(
    text: str, language: str, place: Place, corpus: Corpus, markup: Markup, tags: Mapping[str, str]
) -> tuple[Span, ...]:
    """The spans of a Kaldi transcript, whose words may end in one of `tags`. `<unk>` and its like are not words."""
    words = []
    for span in corpus.spans(text, language, place, markup):
        for token in span.text.split():
            word, label = split_tag(token, tags)
            if not _NON_WORD.fullmatch(word):
                words.append((word, tags[label] if label else span.language))
    return join_spans(words)


def _find(folder: Path) -> list[Path]:
    """The folder's own `text`, else those of the nearest train, dev and test: `train_sp` and the like are copies."""
    if (folder / "wav.scp").is_file() and (folder / "text").is_file():
        return [folder / "text"]
    found = [
        scp.with_name("text")
        for scp in walk(folder, ["wav.scp"])
        if (split_named(scp.parent.name) or scp.parent.name == UNDIVIDED) and scp.with_name("text").is_file()
    ]
    depth = min((len(text.parts) for text in found), default=0)
    return [text for text in found if len(text.parts) == depth]


def _read(folder: Path, texts: list[Path], corpus: Corpus) -> None:
    for text in texts:
        split = split_named(re.split(r"[\W\d_]", text.absolute().parent.name)[0])  # dev93 and test_clean count
        if split in ("", *corpus.settings.splits):
            _DataFolder(text.parent, corpus).read(split)


class _DataFolder:
    def __init__(self, folder: Path, corpus: Corpus) -> None:
        self._folder = folder.resolve()
        self._corpus = corpus
        self._tables = {
            name: read_keyed_lines(corpus.use(folder / name))
            for name in ("text", "wav.scp", "segments", "utt2spk", "utt2lang")
            if (folder / name).is_file()
        }
        self._places = {name: folder / name for name in self._tables}
        self._recordings: dict[str, Path] = {}

    def read(self, split: str) -> None:
        corpus, texts = self._corpus, self._tables["text"]
        self._refuse_pipes()
        for key in sorted(texts):
            place = Place(self._places["text"], texts[key][0])
            with corpus.noting_errors():
                corpus.add(self._utterance(key, texts[key][1], place), split, place)
        listing = "segments" if "segments" in self._tables else "wav.scp"
        for key, (line, _) in self._tables[listing].items():
            if key not in texts:
                corpus.warn(f"'{key}' is not in `text`, so it is left out; add it", Place(self._places[listing], line))

    def _utterance(self, key: str, text: str, place: Place) -> Utterance:
        corpus = self._corpus
        recording, start, duration = self._segment(key, place) if "segments" in self._tables else (key, 0.0, TO_THE_END)
        speaker = self._entry("utt2spk", key, place)[0] if "utt2spk" in self._tables else ""
        _, label = self._tables.get("utt2lang", {}).get(key, (0, ""))
        language = corpus.markup.languages.get(label.lower(), label.lower()) or corpus.settings.language
        return Utterance(
            id=key,
            audio=self._audio(recording, place),
            start=start,
            duration=duration,
            speaker="" if speaker == key else speaker,  # Kaldi's way to say that the speaker is unknown
            language=language,
            spans=tagged_spans(text, language, place, corpus, corpus.markup, corpus.markup.languages),
            meeting=recording if "segments" in self._tables else "",
        )

    def _entry(self, table: str, key: str, wanted_at: Place) -> tuple[str, Place]:
        line, value = self._tables[table].get(key, (0, ""))
        if not value:
            raise HarkjeError(f"`{table}` has nothing for '{key}'; add its line", *wanted_at)
        return value, Place(self._places[table], line)

    def _segment(self, key: str, wanted_at: Place) -> tuple[str, float, float]:
        value, place = self._entry("segments", key, wanted_at)
        if len(fields := value.split()) != 3:
            raise HarkjeError("a segment is four fields; write utterance, recording, start and end", *place)
        start = seconds(fields[1], place)
        is_open = re.fullmatch(r"-1(\.0*)?", fields[2])
        return fields[0], start, TO_THE_END if is_open else seconds(fields[2], place) - start

    def _audio(self, recording: str, wanted_at: Place) -> Path:
        if recording not in self._recordings:
            value, place = self._entry("wav.scp", recording, wanted_at)
            if value.endswith("|"):
                self._recordings[recording] = self._run(value[:-1], place)
            else:  # Kaldi takes a relative path from the recipe's folder, which lies somewhere above this one
                paths = (base / value for base in (self._folder, *self._folder.parents))
                self._recordings[recording] = next(filter(os.path.isfile, paths), self._folder / value)
        return self._recordings[recording]

    def _refuse_pipes(self) -> None:
        lines = [line for line, value in self._tables["wav.scp"].values() if value.endswith("|")]
        if lines and not (self._corpus.settings.run_pipes and self._corpus.scratch):
            raise HarkjeError(
                "this is a shell command, and it was not run; name an audio file, or, if you trust every command here,"
                " set `run_pipes: true` for the corpus (on the command line: --run-pipes DIR)",
                self._places["wav.scp"],
                lines[0],
            )

    def _run(self, command: str, place: Place) -> Path:
        assert self._corpus.scratch
        name = hashlib.sha256(f"{self._folder} {command}".encode()).hexdigest()[:20]
        audio = self._corpus.scratch.absolute() / f"{name}.wav"
        recipe = self._folder.parents[1] if self._folder.parent.name == "data" else self._folder
        with atomic(audio) as draft, draft.open("wb") as output:
            done = subprocess.run(
                command, shell=True, cwd=recipe, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE
            )
            if done.returncode:
                said = done.stderr.decode(errors="replace").strip()[-200:]
                raise HarkjeError(f"the command ended with status {done.returncode} ({said}); correct it", *place)
        return audio


KALDI = Layout(_find, _read, "text and wav.scp, in itself or in train/, dev/ or test/")

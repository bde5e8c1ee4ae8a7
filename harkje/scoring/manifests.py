"""Adding what a manifest knows to the references: speakers, meetings, times, audio, and any other column."""

import json
from collections import defaultdict
from pathlib import Path

from harkje.errors import HarkjeError
from harkje.files import read_lines
from harkje.scoring import spreadsheets
from harkje.scoring.transcripts import TABLE_SUFFIXES, Place, Transcripts
from harkje.tables import column_name, read_keyed


def add_manifest(path: Path, references: Transcripts) -> int:
    """Read lhotse cuts (.jsonl), a table, or a Kaldi file such as utt2spk. Return how many utterances it is about."""
    suffix = path.suffix.lower()
    add = _add_cuts if suffix == ".jsonl" else _add_table if suffix in TABLE_SUFFIXES else _add_keyed
    return add(path, references)


def _add_cuts(path: Path, references: Transcripts) -> int:
    from harkje.corpora.manifests import numbered_utterances

    lines = (text for _, text in read_lines(path) if text.strip())
    count = 0
    for (_, cut), text in zip(numbered_utterances(path), lines, strict=True):
        if cut.id in references.texts:
            references.places[cut.id] = Place(cut.audio.stem, cut.start, cut.end, cut.audio, cut.channel)
            (supervision,) = json.loads(text)["supervisions"]
            facts = {name: supervision.get(name) for name in ("speaker", "gender")} | (supervision.get("custom") or {})
            for name, value in (facts | {"main_language": cut.language}).items():
                if isinstance(value, str | int | float) and value != "":
                    references.columns[column_name(name)][cut.id] = str(value)
            count += 1
    references.has_exact_times = True
    return count


def _add_table(path: Path, references: Transcripts) -> int:
    """A table is about utterances, or else about what they have in common, such as speakers."""
    keys = [*spreadsheets.ID_NAMES, *references.columns]
    if (rows := spreadsheets.named_rows(path, keys)) is None:
        raise HarkjeError(f"found no column named {' or '.join(['id', *references.columns])}; add a header", path)
    members: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for name, values in references.columns.items():
        for key, value in values.items():
            members[name, value].append(key)
    count = 0
    for line, row in rows:
        if key := spreadsheets.row_id(row, path, line):
            about = [key] if key in references.texts else []
        else:
            about = members[next((name, value) for name, value in row.items() if name in keys)]
        for name in row:  # a column exists even if no utterance here has a value in it
            references.columns.setdefault(name, {})
        for key in about:
            spreadsheets.describe(references, key, row, path, line)
        count += len(about)
    return count


def _add_keyed(path: Path, references: Transcripts) -> int:
    """`utt2spk` and `utt2dur` give `speaker` and `duration`, and `spk2gender` gives `gender`."""
    source, _, name = path.stem.rpartition("2")
    name = {"spk": "speaker", "dur": "duration"}.get(name, column_name(name))
    values = read_keyed(path)
    owners = references.columns.get("speaker", {}) if source == "spk" else {key: key for key in references.texts}
    found = {key: values[owner] for key, owner in owners.items() if owner in values}
    references.columns[name].update(found)
    return len(found)

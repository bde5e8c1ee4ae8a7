"""The files that `harkje score` and `harkje ner` compare.

They are read here because formats of every layer meet. Each reader is imported when its format turns up, so that
scoring Kaldi text starts at once.
"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from harkje.errors import HarkjeError

if TYPE_CHECKING:
    from harkje.scoring.transcripts import Transcripts

_OF_ONE_RECORDING = (".json", ".ctm", ".stm", ".vtt", ".srt", ".ttml", ".xml", ".txt")  # in a folder, the first wins


def add_inputs(parser: argparse.ArgumentParser) -> None:
    formats = "Kaldi text, a table, STM, CTM, subtitles, Harkje's JSON, or a folder with a file for each recording"
    parser.add_argument("reference", type=Path, metavar="REF", help=f"what was said: {formats}")
    parser.add_argument(
        "hypothesis", type=Path, metavar="HYP", nargs="?", help="what was recognised; not needed if REF has both"
    )
    parser.add_argument("--plain", action="store_true", help="text files hold running text, with no ids")
    parser.add_argument(
        "--manifest", type=Path, action="append", default=[], metavar="FILE", help="lhotse cuts, a table, or utt2spk"
    )
    parser.add_argument("--terms", type=Path, metavar="FILE", help="a list of names and terms")
    parser.add_argument("--preset", choices=["eu"], help="eu: ignore diacritics and hesitations")
    parser.add_argument("--spell-out", metavar="LANG", help="compare figures and abbreviations as they are said")


class Inputs:
    """`hypotheses` and another system's, `against`, are texts under the ids of `references`."""

    def __init__(self, arguments: argparse.Namespace, against: Path | None = None) -> None:
        from harkje.scoring.figures import warn_of_unpaired
        from harkje.scoring.pairing import pair
        from harkje.scoring.presets import rewriter
        from harkje.scoring.score import evident_tags
        from harkje.share import pack_languages

        self.references = references = read_transcripts(arguments.reference, "reference", arguments.plain)
        if not references.texts:
            raise HarkjeError("there are no references; write an id and its words on each line", references.path)
        if not arguments.hypothesis and not references.has_both_sides:
            raise HarkjeError("name the hypotheses too, or use a table with the columns reference and hypothesis")
        paths = arguments.hypothesis or arguments.reference, against
        systems = [read_transcripts(path, "hypothesis", arguments.plain) for path in paths if path]
        for path in arguments.manifest:
            from harkje.scoring.manifests import add_manifest

            if not add_manifest(path, references):
                raise HarkjeError(f"nothing here is about an utterance of {references.path}; use the same ids", path)
        self.languages = packs = pack_languages()
        if arguments.spell_out and arguments.spell_out not in packs:
            raise HarkjeError(f"there is no language pack '{arguments.spell_out}'; use {', '.join(sorted(packs))}")
        for side in references, *systems:
            self.languages |= side.languages | evident_tags(side.texts.values())
        rewrite = rewriter(self.languages, arguments.preset, arguments.spell_out)
        references.texts = {key: rewrite(text) for key, text in references.texts.items()}
        paired = [pair(references, system, self.languages, rewrite) for system in systems]
        for texts in paired:
            warn_of_unpaired(references.texts, texts)
        self.hypotheses, self.against = paired[0], paired[1] if against else None
        self.terms = None
        if arguments.terms:
            from harkje.decoder.terms import read_terms

            self.terms = [rewrite(term.text) for term in read_terms(arguments.terms)]


def read_transcripts(path: Path, side: str, plain: bool = False) -> Transcripts:
    """`side` is `reference` or `hypothesis`, and picks the column of a table that has both."""
    from harkje.scoring.transcripts import TABLE_SUFFIXES, Transcripts
    from harkje.tables import read_keyed

    suffix = path.suffix.lower()
    if path.is_dir():
        found = [file for end in reversed(_OF_ONE_RECORDING) for file in path.iterdir() if file.suffix.lower() == end]
        files = sorted({file.stem: file for file in found if not file.name.startswith(".")}.values())
        if not files:
            raise HarkjeError(f"this folder has no {', '.join(_OF_ONE_RECORDING)} file; name a file", path)
    elif suffix in TABLE_SUFFIXES:
        from harkje.scoring.spreadsheets import read_texts

        return read_texts(path, side)
    elif suffix in (".docx", ".pdf"):
        raise HarkjeError("a document cannot be scored; save it as text, and give --plain", path)
    elif plain or suffix in _OF_ONE_RECORDING[:-1]:
        files = [path]
    else:
        return Transcripts(path, read_keyed(path))
    transcripts = Transcripts(path, has_own_ids=False)
    for file in files:
        _add_recording(file, transcripts)
    return transcripts


def _add_recording(path: Path, transcripts: Transcripts) -> None:
    from harkje.scoring import nist, running_text

    match path.suffix.lower():
        case ".json":
            from harkje.subtitles.stored import read_transcript

            transcripts.add_words(path.stem, read_transcript(path).words)
        case ".ctm":
            for recording, words in nist.read_ctm(path).items():
                transcripts.add_words(recording, words)
        case ".stm":
            nist.add_stm(path, transcripts)
        case ".srt" | ".vtt":
            from harkje.corpora.readers.subtitles import read_subtitles

            running_text.add_cues(path, read_subtitles(path), transcripts)
        case ".ttml" | ".xml":
            from harkje.corpora.readers.annotation import Annotation
            from harkje.subtitles.ttml_reader import read_ttml

            cues = [Annotation("", start, end, " ".join(lines), line) for start, end, lines, line in read_ttml(path)]
            running_text.add_cues(path, cues, transcripts)
        case _:
            running_text.add_lines(path, transcripts)

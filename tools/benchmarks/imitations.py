"""Copies of the layouts of FAME!, FCMC and CGN, filled with other speech, and settings that make a run short."""

import gzip
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from praatio import textgrid

from harkje.audio.media import SAMPLE_RATE, read, write_wav
from harkje.corpora.utterance import Utterance
from harkje.files import write_text
from harkje.lm.arpa import write_arpa
from harkje.lm.corpus import Corpus
from harkje.lm.estimate import estimate
from harkje.text.normalise import normalise

Pronounce = Callable[[str, str], Iterable[str]]  # from a word and its language to phones, or to none

FAME_CODES, FCMC_CODES = {"fy": "fr", "nl": "nl"}, {"fy": "frl", "nl": "nl"}
TINY = """
speakers: {cnn: {width: 8, dimension: 4, batch_size: 4, epochs: 1}}
train: {network: {width: 16, bottleneck: 4, layers: 1}, epochs: 1}
neural_lm: {layers: 1, width: 64, epochs: 1, pieces: 512}
decode: {tune: false, max_tokens: 10, nbest: 3}
score: {audio_minutes: 0}
"""


def imitate_fame(root: Path, splits: Mapping[str, Sequence[Utterance]], pronounce: Pronounce) -> None:
    """`splits` has train, devel and test. The lexicon and the language model know the training words."""
    speakers: dict[str, str] = {}
    for split, utterances in splits.items():
        tiers, lines = {}, {}
        for start, end, one in record(root / f"fame/wav/{split}/nijs_{split}.wav", utterances):
            speaker = speakers.setdefault(one.speaker, f"sp{len(speakers):04}f")
            text = lines[speaker] = bracketed(one, FAME_CODES, "")
            tiers.setdefault(f"{FAME_CODES[one.language]}/female/{speaker}", []).append((start, end, f"{text} [spn]"))
        write_grid(root / f"fame/annot/1988/nijs_{split}.TextGrid", tiers, "long_textgrid")
        write_text(root / f"data/{split}/text", "".join(f"{who}_nijs_{split} {text}\n" for who, text in lines.items()))
    sentences = [
        [(word, span.language) for span in one.spans for word in normalise(span.text, span.language)]
        for one in splits["train"]
    ]
    entries = sorted({entry for sentence in sentences for entry in sentence})
    rows = ([f"{unit}-{FAME_CODES[code]}" for unit in (word, *pronounce(word, code))] for word, code in entries)
    write_text(root / "lexicon/lex.asr", "".join(" ".join(row) + "\n" for row in rows if len(row) > 1))
    text = Corpus.of([f"{word}-{FAME_CODES[code]}" for word, code in sentence] for sentence in sentences)
    write_arpa(estimate(text, 3), root / "lm/LM_FR_IKN3G")


def imitate_fcmc(root: Path, utterances: Sequence[Utterance], in_a_chunk: int = 4) -> None:
    rows = []
    for number, first in enumerate(range(0, len(utterances), in_a_chunk)):
        chunk = f"Fryslân ë_{number:03}.wav"
        for start, end, one in record(root / chunk, utterances[first : first + in_a_chunk]):
            label, text = FCMC_CODES[one.language].upper(), bracketed(one, FCMC_CODES, ":")
            rows.append(
                f"2020010{number % 3}_ried 1.wav\t{chunk}\t{label}\t{start:.2f}\t{end:.2f}\t{text} [++: hamer]\n"
            )
    write_text(root / "labels.txt", "".join(rows))


def imitate_cgn(root: Path, utterances: Sequence[Utterance]) -> None:
    """Half of it is in a telephone component."""
    for name, half in ("comp-b/nl/fn000001", utterances[::2]), ("comp-c/nl/fn000002", utterances[1::2]):
        spoken = [(start, end, one.text) for start, end, one in record(root / f"data/audio/wav/{name}.wav", half)]
        write_grid(plain := root / f"data/annot/text/ort/{name}.ort", {"N01001": spoken}, "short_textgrid")
        Path(f"{plain}.gz").write_bytes(gzip.compress(plain.read_text("utf-8").encode("iso-8859-1", "replace")))
        plain.unlink()


def record(path: Path, utterances: Sequence[Utterance]) -> list[tuple[float, float, Utterance]]:
    """Join utterances into one recording, and give each with its start and end there."""
    sounds = [read(one.audio, one.start, one.duration) for one in utterances]
    write_wav(path, np.concatenate(sounds))
    ends = np.cumsum([0, *map(len, sounds)]) / SAMPLE_RATE
    return list(zip(ends[:-1].tolist(), ends[1:].tolist(), utterances, strict=True))


def bracketed(utterance: Utterance, codes: Mapping[str, str], mark: str) -> str:
    return " ".join(
        span.text if span.language == utterance.language else f"[{codes[span.language]}{mark} {span.text}]"
        for span in utterance.spans
    )


def write_grid(path: Path, tiers: Mapping[str, list[tuple[float, float, str]]], form: str) -> None:
    grid = textgrid.Textgrid()
    for name, intervals in tiers.items():
        grid.addTier(textgrid.IntervalTier(name, intervals, 0, max(tier[-1][1] for tier in tiers.values())))
    path.parent.mkdir(parents=True, exist_ok=True)
    grid.save(str(path), form, includeBlankSpaces=True)

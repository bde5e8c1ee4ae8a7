"""The model card: what a model was trained on, and how well it does."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from harkje.corpora.utterance import Utterance


def model_card(
    languages: Sequence[str],
    encoder: str | None,
    speech: Sequence[Utterance],
    text_words: Mapping[str, int],
    results: str,
) -> str:
    corpora: defaultdict[str, list[Utterance]] = defaultdict(list)
    for utterance in speech:
        corpora[utterance.corpus].append(utterance)
    front_end = f"the encoder of {_plain(encoder)}" if encoder else "filterbanks"
    lines = [
        "---",
        f"language: [{', '.join(map(repr, languages))}]",
        "pipeline_tag: automatic-speech-recognition",
        "---",
        "# A Harkje model",
        "",
        f"Languages: {', '.join(languages)}. Front end: {front_end}.",
        "Use it with `harkje transcribe MEDIA --model THIS_FOLDER -o DIR`.",
        "Its language model holds word sequences of its training text. The licences of the data and the encoder apply.",
        "",
        "## Training data",
        "",
        "| Speech | Languages | Minutes | Utterances | Speakers |",
        "|---|---|---|---|---|",
        *(_speech_row(name, utterances) for name, utterances in corpora.items()),
        "",
        "| Text | Words |",
        "|---|---|",
        *(f"| {_plain(name)} | {words:,} |" for name, words in text_words.items()),
        "",
        *(f"#{line}" if line.startswith("#") else line for line in results.splitlines()),
    ]
    return "\n".join(lines) + "\n"


def _speech_row(name: str, utterances: Sequence[Utterance]) -> str:
    languages = ", ".join(sorted({utterance.language for utterance in utterances} - {""}))
    minutes = sum(utterance.duration for utterance in utterances) / 60
    speakers = len({utterance.speaker for utterance in utterances})
    return f"| {_plain(name)} | {languages} | {minutes:.1f} | {len(utterances):,} | {speakers:,} |"


def _plain(text: str) -> str:
    """A user's name for something, kept from being read as Markdown or HTML."""
    return "".join(f"\\{letter}" if letter in "\\`*[]<>|&" else letter for letter in text)

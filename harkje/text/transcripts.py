"""Transcripts whose corpus states the language of all, some or none of their words."""

from collections.abc import Sequence

from harkje.tags import tag
from harkje.text.normalise import normalise, telling_words
from harkje.text.tagger import Tagger


def tag_transcript(spans: Sequence[tuple[str, str]], main: str, tagger: Tagger) -> list[str]:
    """The tagged words of spans of (text, language). A stated language wins; the tagger fills in those that are ""."""
    if all(language for _, language in spans):
        return [tag(word, language) for text, language in spans for word in normalise(text, language)]
    stated = main if main in tagger.languages else ""
    reading = stated or tagger.main_languages([[word for text, _ in spans for word in telling_words(text)]])[0]
    words = [(word, language) for text, language in spans for word in normalise(text, language or reading)]
    guesses = tagger.tag([word for word, _ in words])
    return [tag(word, language or guess) for (word, language), guess in zip(words, guesses, strict=True)]

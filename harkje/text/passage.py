"""Written sentences on their way to tagged spoken form.

The tagger learns from normalised text, and the normaliser needs each sentence's language. So a passage is first read
in its stated language, and sentences whose reading depends on the language are read again once there is a tagger.
"""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field

from harkje.tags import split_tag
from harkje.text.normalise import normalise, plain_words, telling_words
from harkje.text.sentences import Sentences
from harkje.text.tagger import Tagger


@dataclass
class Passage:
    stated: str  # the language that the text is said to be in, or ""
    written: list[str]
    sentences: list[tuple[str, ...]] = field(default_factory=list)  # as they are said
    _in_doubt: list[int] = field(default_factory=list)  # the places of those with figures, signs or abbreviations

    @classmethod
    def of(cls, written: Iterable[str], stated: str) -> "Passage":
        passage = cls(stated, list(written))
        for place, sentence in enumerate(passage.written):
            words = plain_words(sentence)
            if words is None:
                passage._in_doubt.append(place)
                words = normalise(sentence, stated) if stated else telling_words(sentence)
            passage.sentences.append(tuple(words))  # unlike lists, the garbage collector soon stops visiting these
        return passage

    def has_tags(self, languages: Container[str]) -> bool:
        words = [word for sentence in self.sentences[:100] for word in sentence]
        return sum(bool(split_tag(word, languages)[1]) for word in words) > len(words) / 2

    def tagged(self, tagger: Tagger) -> list[str]:
        """Each sentence as a line of tagged words, with its figures said in its own language."""
        telling = list(self.sentences)
        if self.stated:
            for place in self._in_doubt:
                telling[place] = tuple(telling_words(self.written[place]))
        languages = tagger.main_languages(telling, self.stated) if self._in_doubt else []
        for place in self._in_doubt:
            if languages[place] != self.stated:
                self.sentences[place] = tuple(normalise(self.written[place], languages[place]))
        text = Sentences.of(self.sentences)
        return tagger.lines(text, tagger.label(text, self.stated))

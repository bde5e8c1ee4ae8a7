"""Ways to rewrite both sides before they are compared."""

from collections.abc import Callable, Collection
from itertools import groupby

from harkje.scoring.errors import token_words
from harkje.scoring.transcripts import with_tag
from harkje.tags import split_tag, tag

EU_HESITATIONS = frozenset({"eh", "ehm", "er", "ar", "uh", "e"})


def rewriter(languages: Collection[str], preset: str | None, spell_out: str | None = None) -> Callable[[str], str]:
    def rewrite(text: str) -> str:
        text = spelled_out(text, languages, spell_out) if spell_out else text
        return as_eu_corpus(text, languages) if preset == "eu" else text

    return rewrite if preset or spell_out else str


def as_eu_corpus(text: str, languages: Collection[str]) -> str:
    """As de Vos and Verberne score the EU committee corpus (section 4.7): no diacritics, and no hesitations."""
    from harkje.lexicon.units import without_accents

    tokens = (token_words(without_accents(token.replace("´", "'")), languages) for token in text.split())
    return " ".join(tag(word, language) for words, language in tokens for word in words if word not in EU_HESITATIONS)


def spelled_out(text: str, languages: Collection[str], default: str) -> str:
    """Figures, signs and abbreviations as they are said: in their own language, or in `default` if they have no tag."""
    from harkje.text.normalise import normalise

    runs = groupby((split_tag(token, languages) for token in text.split()), key=lambda token: token[1])
    return " ".join(
        with_tag(" ".join(normalise(" ".join(word for word, _ in run), language or default)), language)
        for language, run in runs
    )

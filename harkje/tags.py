"""Language tags. On disk a word is `hûs-fy` or `huis-nl`, and so is a phone."""

from collections.abc import Container


def tag(word: str, language: str) -> str:
    return f"{word}-{language}" if language else word


def split_tag(token: str, languages: Container[str]) -> tuple[str, str]:
    """The word and its language. A suffix that is not in `languages` is part of the word (`make-up`)."""
    word, _, language = token.rpartition("-")
    return (word, language) if word and language in languages else (token, "")


def untag(token: str, languages: Container[str]) -> str:
    return split_tag(token, languages)[0]

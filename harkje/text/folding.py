"""When two spellings are the same word. It has a module of its own so that scoring starts quickly."""

import re
import unicodedata

APOSTROPHES = re.compile("[’‘ʼ`´′]")


def fold(text: str) -> str:
    """One spelling for what is the same word: NFC, lower case, plain apostrophes."""
    return APOSTROPHES.sub("'", unicodedata.normalize("NFC", text.lower()))

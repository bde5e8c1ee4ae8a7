"""Tables of spelling variants and contractions."""

from collections.abc import Iterable
from pathlib import Path

from harkje.errors import HarkjeError
from harkje.lexicon.lists import rows_below
from harkje.lexicon.writing import MAX_PHRASE
from harkje.share import pack_file
from harkje.text.folding import fold

MIN_LENGTH = 6  # shorter words that look or sound alike are mostly different words
MAX_OMITTED = 2  # letters that an apostrophe stands for


def read_variants(language: str, own: Iterable[Path] = ()) -> dict[str, str]:
    """Each variant with its canonical spelling. A later table overrules an earlier one, and the pack's comes first."""
    rows: dict[str, tuple[str, Path, int]] = {}
    for path in filter(None, (pack_file(language, "variants.tsv"), *own)):
        for line, cells in rows_below(path, {"variant"}, {"canonical"}):
            variant, canonical, *_ = (" ".join(fold(cell).split()) for cell in (*cells, ""))
            if not variant or not canonical or len(variant.split()) > MAX_PHRASE:
                problem = f"expected a variant of at most {MAX_PHRASE} words, a tab, and its canonical spelling"
                raise HarkjeError(problem, path, line)
            earlier, earlier_path, earlier_line = rows.get(variant, (canonical, path, line))
            if earlier_path == path and earlier != canonical:
                raise HarkjeError(f"line {earlier_line} spells '{variant}' otherwise; keep one of the two", path, line)
            rows[variant] = canonical, path, line
    table = {variant: canonical for variant, (canonical, _, _) in sorted(rows.items()) if variant != canonical}
    for variant in table:
        met = {variant}
        while table[variant] in table:
            if table[variant] in met:
                raise HarkjeError(f"the spellings of '{variant}' go round in a circle; choose one", *rows[variant][1:])
            met.add(table[variant])
            table[variant] = table[table[variant]]
    return table

import runpy
from types import SimpleNamespace

import pytest

from harkje.corpora.synthetic import synthesise
from harkje.files import write_text
from harkje.share import SHARE


@pytest.fixture(scope="session")
def corpora(tmp_path_factory):
    """A corpus root, made of some of the mini corpus's synthetic speech, with tiny.yaml in it."""
    copies = SimpleNamespace(**runpy.run_path(SHARE / "tools/benchmarks/imitations.py"))
    script, root = tmp_path_factory.mktemp("script"), tmp_path_factory.mktemp("corpora") / "Ried Súdwest"
    write_text(script / "voices.json", (SHARE / "lm/mini/voices.json").read_text("utf-8"))
    for split, step in ("train", 4), ("dev", 4), ("test", 1):
        lines = (SHARE / f"lm/mini/{split}.txt").read_text("utf-8").splitlines(keepends=True)
        write_text(script / f"{split}.txt", "".join(lines[::step]))
    train, dev, test = synthesise(script, script, "mini").values()
    radio = {"train": train[::2], "devel": dev[:3], "test": test[::4]}
    copies.imitate_fame(root / "fame", radio, lambda word, language: filter(str.isalpha, word))
    copies.imitate_fcmc(root / "fcmc", train[1::2])
    copies.imitate_cgn(root / "cgn", [one for one in test[1::2] if one.language == "nl"])
    for language in "fy", "nl":
        write_text(root / f"texts/{language}/a.txt", (SHARE / f"lm/mini/text/{language}.txt").read_text("utf-8"))
    write_text(root / "tiny.yaml", f"{copies.TINY}features: {{copies: 1, encoder: null}}")
    return root

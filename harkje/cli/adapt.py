"""`harkje adapt`: a model for one meeting or one council, from its papers."""

import argparse
import re
from pathlib import Path

from harkje.cli.subtitles import language_code


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: harkje adapt egs/open/exp/model agenda.pdf moasjes/ --terms leden.csv -o model-maaie"
    add = parser.add_argument
    add("model", metavar="MODEL", help="a model folder, or a Hugging Face CTC model")
    documents = add("documents", type=document, nargs="+", metavar="DOCUMENT", help="a file or a folder, or fy=PATH")
    documents.required, documents.default = False, []  # with nargs="*", none could follow an option
    add("-o", "--output", type=Path, required=True, metavar="MODEL2", help="the folder to write")
    add("--terms", type=Path, metavar="FILE", help="names and terms to add, or an edited terms.tsv of an earlier run")
    add("--language", type=language_code, metavar="LANG", help="of the documents that state none")
    add("--weight", type=float, metavar="W", help="the documents' share of the language model (default: 0.2)")
    add("--lm", type=Path, metavar="ARPA|DIR", help="a language model to mix them into, in place of the model's own")
    add("--weights", type=Path, metavar="JSON", help="decoding weights that `harkje tune` wrote")
    add(
        "--text-from",
        type=Path,
        metavar="DIR",
        help="give a Hugging Face model the lexicon, language model, tagger and capitals of this model folder",
    )
    parser.set_defaults(run=_adapt)


def document(text: str) -> Path | tuple[str, Path]:
    """`fy=moasjes` is the folder `moasjes` in Frisian, unless a file has that very name."""
    stated = re.fullmatch("([a-z]{2,8})=(.+)", text)
    return (stated[1], Path(stated[2]).expanduser()) if stated and not Path(text).exists() else Path(text)


def _adapt(arguments: argparse.Namespace) -> None:
    from harkje.adaptation.folder import LIST, adapt

    options = {name: value for name, value in vars(arguments).items() if name != "run" and value is not None}
    print(adapt(**options))
    print(f"To change what was added, edit {arguments.output / LIST} and run this again with it as --terms.")

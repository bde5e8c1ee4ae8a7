"""harkje lexicon: build a lexicon, propose spelling variants, and exchange lexicons with Kaldi and icefall."""

import argparse
from pathlib import Path

from harkje.cli import add_command
from harkje.cli.language_files import LANGUAGE_FILE, language_files
from harkje.errors import HarkjeError

UNITS = ("letters", "pieces", "phones", "merged-phones")
MARKERS = {"harkje": "lexicon.tsv", "kaldi": "nonsilence_phones.txt", "icefall": "tokens.txt"}


def configure(parser: argparse.ArgumentParser) -> None:
    example = "harkje lexicon build --text fy=ried.txt nl=raad.txt -o lexicon"
    parser.epilog = f"example: {example}"
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    build = add_command(commands, "build", "make a tagged lexicon from base lexicons and text", example)
    for option, meaning in {
        "--text": "a document, or a folder of them",
        "--base": "words with their phones",
        "--variants": "tables of spelling variants",
    }.items():
        needed = option == "--text"
        build.add_argument(
            option, nargs="+", action="extend", default=[], required=needed, metavar=LANGUAGE_FILE, help=meaning
        )
    build.add_argument("--units", choices=UNITS, help="default: phones if there is a base, and else letters")
    build.add_argument(
        "--min-count", type=int, default=1, metavar="N", help="how often the text must have a word (default: 1)"
    )
    build.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="the lexicon folder to write")
    build.set_defaults(run=_build)

    example = "harkje lexicon variants ried.txt --lang fy --standard wurdlist.txt > variants.tsv"
    variants = add_command(commands, "variants", "propose spelling variants and contractions", example)
    variants.add_argument("text", type=Path, nargs="+", metavar="TEXT", help="plain text")
    variants.add_argument("--lang", type=str.lower, required=True, metavar="CODE", help="the language of the text")
    variants.add_argument("--standard", type=Path, metavar="FILE", help="the words of the standard spelling")
    variants.add_argument("--lexicon", type=Path, metavar="FILE", help="pronunciations, to find words that sound alike")
    variants.set_defaults(run=_variants)

    example = "harkje lexicon convert exp/lexicon --to kaldi -o data/local/dict"
    convert = add_command(commands, "convert", "turn a lexicon, dict or lang folder into another", example)
    convert.add_argument("folder", type=Path, metavar="DIR", help="a folder of any of the three kinds")
    convert.add_argument("--to", choices=MARKERS, required=True, help="the kind to write")
    convert.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    convert.set_defaults(run=_convert)


def _build(arguments: argparse.Namespace) -> None:
    import tempfile

    from harkje.files import atomic_folder, refuse_overwriting
    from harkje.lexicon import build, sources
    from harkje.lexicon.lexicon import Lexicon
    from harkje.lexicon.settings import LexiconSettings
    from harkje.settings import check

    units = arguments.units or ("phones" if arguments.base else "letters")
    settings = check(LexiconSettings, {"units": units, "min_count": arguments.min_count})
    texts, bases, variants = map(language_files, (arguments.text, arguments.base, arguments.variants))
    refuse_overwriting(arguments.output, (path for _, path in texts + bases + variants))
    languages = list(dict.fromkeys(language for language, _ in texts + bases + variants))
    lexicons = (sources.read_base(path, language, languages, {}) for language, path in bases)
    base = Lexicon([entry for lexicon in lexicons for entry in lexicon.entries])
    text, abbreviations = sources.read_documents(texts)
    material = build.Material(languages, text, base.words, abbreviations, variants)
    with atomic_folder(arguments.output, "writing/writer.json") as draft, tempfile.TemporaryDirectory() as scratch:
        pronouncer = build.make_pronouncer(settings, languages, build.counted(text), base, Path(scratch))
        build.write_folder(draft, settings, pronouncer, material)


def _variants(arguments: argparse.Namespace) -> None:
    from harkje.lexicon.proposals import propose
    from harkje.lexicon.sources import count_words, read_pronunciations, read_words
    from harkje.text.folding import fold

    text = count_words(arguments.text, arguments.lang)
    standard = set(map(fold, read_words(arguments.standard))) if arguments.standard else set()
    lexicon = read_pronunciations(arguments.lexicon) if arguments.lexicon else {}
    print("variant", "canonical", "reason", "count", sep="\t")
    for proposal in propose(text, standard, lexicon):
        print(*proposal, text.words[proposal.variant], sep="\t")


def _convert(arguments: argparse.Namespace) -> None:
    from harkje.files import atomic_folder
    from harkje.lexicon import kaldi
    from harkje.lexicon.lexicon import Lexicon
    from harkje.lexicon.units import Units

    folder = arguments.folder
    if (folder / MARKERS["harkje"]).exists():
        lexicon, units = Lexicon.read(folder / "lexicon.tsv"), Units.load(folder / "units")
    elif (folder / MARKERS["kaldi"]).exists():
        lexicon, units = kaldi.read_dict(folder)
    elif (folder / MARKERS["icefall"]).exists():
        lexicon, units = kaldi.read_lang(folder)
    else:
        raise HarkjeError(f"this is no lexicon folder; name one that holds {' or '.join(MARKERS.values())}", folder)
    if arguments.output.exists() and any(arguments.output.iterdir()):  # it may hold graphs or models of the user's own
        raise HarkjeError("this folder is not empty; name a new one", arguments.output)
    with atomic_folder(arguments.output, MARKERS[arguments.to]) as draft:
        if arguments.to == "kaldi":
            kaldi.write_dict(lexicon, draft)
        elif arguments.to == "icefall":
            kaldi.write_lang(lexicon, units, draft)
        else:
            lexicon.write(draft / "lexicon.tsv")
            units.save(draft / "units")

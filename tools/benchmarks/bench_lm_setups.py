"""The bilingual set-ups compared in a finished egs/open: WER, and perplexity on real code-switched speech."""

import argparse
import tempfile
from pathlib import Path

from measure import HARKJE, Run, print_table, run

from harkje.acoustic.inference import frame_shift, posteriors
from harkje.corpora.manifests import read_manifest
from harkje.decoder.decoder import Decoder
from harkje.decoder.settings import DecodeSettings
from harkje.decoder.tuning import Example, tune
from harkje.files import read_json, write_json
from harkje.lexicon.lexicon import Lexicon
from harkje.lexicon.units import Units
from harkje.lexicon.writing import Writer
from harkje.lm.corpus import Corpus
from harkje.lm.ngram import NgramModel
from harkje.lm.perplexity import perplexity
from harkje.scoring.errors import count_errors, scoring_words
from harkje.scoring.interval import wer_interval
from harkje.share import SHARE
from harkje.tables import read_keyed
from harkje.tags import tag
from harkje.text.evaluation import read_conllu
from harkje.text.folding import fold

LANGUAGES = ("fy", "nl")
SETUPS = ("pooled:3", "parallel:3", "mixture:3", "switching:3", "mixture:4")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data root")
    parser.add_argument("work", type=Path, help="a work folder of egs/open, up to stage 6; it is only read")
    parser.add_argument("--setups", nargs="+", default=SETUPS, metavar="PRESET:ORDER")
    parser.add_argument("--time", action="store_true", help="only time stage 4")
    arguments = parser.parse_args()
    (time_stage if arguments.time else compare)(arguments, arguments.work.resolve())


def time_stage(arguments: argparse.Namespace, work: Path) -> None:
    rows = []
    for setup in arguments.setups:
        with tempfile.TemporaryDirectory() as scratch:
            result = stage_4(arguments.data, work, Path(scratch), setup)
            ngrams = sum(read_json(Path(scratch, "lm/report.json"))["ngrams"])
        rows.append([setup, f"{ngrams:,}", f"{result.seconds:.1f}", f"{result.peak_mib:.0f}"])
    print_table(["Set-up", "N-grams", "Seconds", "Peak MiB"], rows)


def compare(arguments: argparse.Namespace, work: Path) -> None:
    units, lexicon = Units.load(work / "lexicon/units"), Lexicon.read(work / "lexicon/lexicon.tsv")
    writer, shift = Writer.load(work / "lexicon/writing"), frame_shift(work / "train")
    labelled = read_conllu(arguments.data / "text/mixed/fame_dev.conllu")
    radio = Corpus.of([writer.canonical(tag(fold(word), language)) for word, language in each] for each in labelled)
    dev, test = examples(work, "dev"), examples(work, "test")

    def errors(decoder: Decoder, example: Example) -> int:
        written = " ".join(word.text for word in writer.write(decoder.decode(example.log_probs, shift)))
        return count_errors(example.reference, scoring_words(written, ())).errors

    models, rates = [], []
    for setup in arguments.setups:
        preset, order = setup.split(":")
        with tempfile.TemporaryDirectory() as scratch:
            stage_4(arguments.data, work, Path(scratch), setup)
            model, report = NgramModel.load(Path(scratch, "lm/binary")), read_json(Path(scratch, "lm/report.json"))
            decoder = tune(Decoder(units, lexicon, model, LANGUAGES, DecodeSettings()), dev)
            on_radio = perplexity(model, radio)
            perplexities = round(report["dev"]["perplexity"]), round(on_radio.perplexity)
            models.append([preset, order, f"{sum(model.counts):,}", *perplexities, f"{on_radio.unknown_rate:.1%}"])
            on_dev, on_test = ({each: errors(decoder, each) for each in split} for split in (dev, test))
        by_language = ({each: n for each, n in on_test.items() if each.group == language} for language in LANGUAGES)
        rates.append([preset, order, *map(rate, (on_dev, on_test, *by_language))])
    print_table(["Preset", "Order", "N-grams", "Perplexity, dev", "Perplexity, FAME!", "Unknown, FAME!"], models)
    print_table(["Preset", "Order", "Dev", "Test", *(f"Test, {language}" for language in LANGUAGES)], rates)


def examples(work: Path, split: str) -> list[Example]:
    """The utterances of a split, grouped by language."""
    heard = posteriors(work / "train", work / f"features/{split}")
    said = read_keyed(work / f"text/transcripts/{split}.txt")
    return [
        Example(heard[each.id], scoring_words(said[each.id], LANGUAGES), each.corpus, each.language)
        for each in read_manifest(work / f"data/{split}.jsonl")
    ]


def stage_4(data: Path, work: Path, scratch: Path, setup: str) -> Run:
    preset, order = setup.split(":")
    (scratch / ".state").mkdir()
    for folder in ("text", "lexicon"):
        (scratch / folder).symlink_to(work / folder)
    write_json(scratch / "order.json", {"lm": {"order": int(order), "switching": None}})
    configs = "--config", scratch / "order.json", "--config", SHARE / f"lm/{preset}.yaml"
    places = "--work", scratch, "--corpus-root", data, "--stage", "lm", "--stop-stage", "lm"
    return run(*HARKJE, "run", SHARE / "egs/open", *places, *configs)


def rate(errors: dict[Example, int]) -> str:
    wrong, words = list(errors.values()), [len(each.reference) for each in errors]
    interval = wer_interval(wrong, words)
    return f"{100 * sum(wrong) / sum(words):.1f}" + (f" ± {(interval[1] - interval[0]) / 2:.1f}" if interval else "")


if __name__ == "__main__":
    main()

"""Stage 8: the three experiments. Each goes on with what was best on the dev set in the one before.

Reads   data/{dev,test}.jsonl, text/transcripts/, features/, lm/, and the hotwords that `papers` or `lists` gives
Writes  decode/<number>/{dev,test}.txt   what each system recognises
        decode/systems.json              their experiments, names and weights
        decode/folds.json                the cross-validation of the best system's weights
        decode/hotwords.json             the hotwords of each meeting
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from harkje.corpora.manifests import read_manifest
from harkje.decoder.decoder import Decoder
from harkje.decoder.foreign import foreign_decoder
from harkje.decoder.settings import DecodeSettings
from harkje.decoder.terms import Term
from harkje.decoder.tuning import Example, cross_validate, tune
from harkje.files import write_json
from harkje.lexicon.units import Units
from harkje.lm.ngram import NgramModel
from harkje.recipe.stage import Stage
from harkje.research.experiments import SPLITS, Experiments, listed_hotwords, meeting_of, paper_hotwords
from harkje.scoring.errors import count_errors, scoring_words
from harkje.settings import check
from harkje.tables import read_keyed, write_keyed

Heard = dict[str, dict[str, Example]]  # by split and id


@dataclass
class Trials:
    """The systems that have been tried, each with a numbered folder in `output`."""

    output: Path
    systems: list[dict[str, str]] = field(default_factory=list)

    def add(
        self, experiment: str, name: str, heard: Heard, decoder_of: Callable[[str], Decoder], note: str = ""
    ) -> int:
        """Decode both sets, each meeting with its decoder, and give the errors on the dev set."""
        texts = {
            split: {key: recognised(decoder_of(each.group), each) for key, each in examples.items()}
            for split, examples in heard.items()
        }
        for split in SPLITS:
            write_keyed(self.output / str(len(self.systems)) / f"{split}.txt", texts[split])
        self.systems.append({"experiment": experiment, "name": name, "note": note})
        pairs = ((each.reference, scoring_words(texts["dev"][key], ())) for key, each in heard["dev"].items())
        return sum(count_errors(*pair).errors for pair in pairs)


def run(stage: Stage) -> None:
    settings, trials = check(Experiments, stage.extra, "extra"), Trials(stage.output)

    def greedy(number: int) -> int:
        decoder = foreign_decoder(Units.load(stage.input(f"features/{number}")), method="greedy")
        return trials.add("acoustic", settings.models[number], examples_of(stage, number), lambda _: decoder)

    best_model = min(range(len(settings.models)), key=greedy)
    units, heard = Units.load(stage.input(f"features/{best_model}")), examples_of(stage, best_model)
    plain, dev = foreign_decoder(units), list(heard["dev"].values())
    trials.add("search", "Beam, no language model", heard, lambda _: plain, settings.models[best_model])

    untuned = {order: foreign_decoder(units, NgramModel.load(stage.input(f"lm/{order}"))) for order in settings.orders}
    tuned = {order: tune(decoder, dev) for order, decoder in untuned.items()}

    def with_lm(order: int) -> int:
        weights = tuned[order].settings.weights
        note = f"lm {weights.lm}, word {weights.word}"
        return trials.add("search", f"{order}-gram", heard, lambda _: tuned[order], note)

    order = min(settings.orders, key=with_lm)
    folds = cross_validate(untuned[order], dev, count) if (count := stage.settings(DecodeSettings).folds) > 1 else []
    rows = [{"held out": ", ".join(fold.groups), "errors": fold.errors, **vars(fold.weights)} for fold in folds]
    write_json(stage.output / "folds.json", {"order": order, "folds": rows})

    hotwords = hotwords_of(stage, settings)
    if any(hotwords.values()):
        trials.add("hotwords", "none", heard, lambda _: tuned[order], f"{order}-gram")
        for weight in settings.hotword_weights:
            trials.add("hotwords", f"{weight:g}", heard, biased(tuned[order], hotwords, weight))
    write_json(stage.output / "hotwords.json", hotwords)
    write_json(stage.output / "systems.json", trials.systems)


def recognised(decoder: Decoder, example: Example) -> str:
    return " ".join(word.text for word in decoder.decode(example.log_probs, frame_shift=1.0))


def biased(decoder: Decoder, hotwords: dict[str, list[str]], weight: float) -> Callable[[str], Decoder]:
    return cache(lambda meeting: decoder.with_terms(Term(text, weight) for text in hotwords.get(meeting, ())))


def examples_of(stage: Stage, model: int) -> Heard:
    heard: Heard = {}
    for split in SPLITS:
        references = read_keyed(stage.input(f"text/transcripts/{split}.txt"))
        utterances = read_manifest(stage.input(f"data/{split}.jsonl"))
        with np.load(stage.input(f"features/{model}/{split}.npz")) as frames:
            heard[split] = {
                each.id: Example(log_probs, scoring_words(references[each.id], stage.languages), group=meeting_of(each))
                for each, log_probs in zip(utterances, frames.values(), strict=True)
            }
    return heard


def hotwords_of(stage: Stage, settings: Experiments) -> dict[str, list[str]]:
    utterances = [each for split in SPLITS for each in read_manifest(stage.input(f"data/{split}.jsonl"))]
    for folder in stage.find([settings.papers]):
        return paper_hotwords(stage.source(folder), set(map(meeting_of, utterances)))
    for table in stage.find([settings.lists]):
        return listed_hotwords(stage.source(table), utterances)
    return {}

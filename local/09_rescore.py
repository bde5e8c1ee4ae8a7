"""Stage 9: the second pass, with a neural language model, Whisper's decoder, or both. With neither, do nothing.

Reads   decode/decoder/, train/, features/, data/dev.jsonl, text/transcripts/dev.txt, lexicon/writing/, neural-lm/
Writes  rescore/{dev,test}.txt   an id and its tagged words, as they are written
        rescore/rescorer/        the models, and the weights that were tuned on the dev set
"""

import logging
from collections.abc import Iterator

from harkje.acoustic.encoders import holds_whisper
from harkje.acoustic.features import Features, StoredWindow
from harkje.acoustic.inference import frame_shift, posteriors
from harkje.acoustic.settings import FeatureSettings
from harkje.acoustic.workers import map_windows
from harkje.corpora.manifests import read_manifest
from harkje.decoder.decoder import Decoder
from harkje.decoder.tuning import importance
from harkje.files import write_json
from harkje.lexicon.writing import Writer
from harkje.progress import progress
from harkje.recipe.stage import Stage
from harkje.rescoring.contest import Contest, Sound
from harkje.rescoring.fitting import Example, fitted
from harkje.rescoring.language_model import load_language_model
from harkje.rescoring.rescorer import TUNING, Rescorer, Tuning
from harkje.rescoring.settings import RescoreSettings
from harkje.rescoring.whisper import keep_judge
from harkje.scoring.errors import scoring_words
from harkje.tables import read_keyed, write_keyed

log = logging.getLogger("harkje")


def run(stage: Stage) -> None:
    settings, folder = stage.settings(RescoreSettings), stage.output / "rescorer"
    if settings.model or stage.has("neural-lm"):
        source = stage.model(settings.model) if settings.model else stage.input("neural-lm")
        load_language_model(source).save(folder / "lm")
    front_end = stage.settings(FeatureSettings)
    # Whisper's decoder cannot read an encoder that has been fine-tuned without it.
    is_frozen = front_end.encoder and not front_end.tuned_layers
    if settings.whisper and is_frozen and holds_whisper(encoder := stage.input("features/encoder")):
        keep_judge(stage.model(str(front_end.encoder)), encoder, folder / "whisper")
    if not folder.exists():
        return

    writer, languages = Writer.load(stage.input("lexicon/writing")), stage.languages
    decoder = Decoder.load(stage.input("decode/decoder"))
    write_json(folder / TUNING, Tuning(settings=settings).model_dump())
    rescorer = Rescorer.load(folder, decoder)
    results = {"dev": dict(contests(stage, rescorer, "dev"))}

    dev, texts = read_manifest(stage.input("data/dev.jsonl")), read_keyed(stage.input("text/transcripts/dev.txt"))
    references = [scoring_words(texts[utterance.id], languages) for utterance in dev]
    counts = importance([utterance.corpus for utterance in dev], list(map(len, references)))
    examples = list(map(Example, (results["dev"][utterance.id] for utterance in dev), references, counts))
    tuning = fitted(
        rescorer.tuning, examples, lambda said: scoring_words(" ".join(w.text for w in writer.write(said)), ())
    )
    write_json(folder / TUNING, tuning.model_dump())
    log.info("weights: %s", tuning.alone)
    if rescorer.judge:
        log.info("weights where Whisper is asked: %s", tuning.judged)

    test = contests(stage, Rescorer(decoder, tuning, rescorer.model, rescorer.judge), "test")
    for split, decided in (("dev", results["dev"].items()), ("test", test)):
        lines = {key: " ".join(word.tagged for word in writer.write(tuning.words(own))) for key, own in decided}
        write_keyed(stage.output / f"{split}.txt", lines)


def contests(stage: Stage, rescorer: Rescorer, split: str) -> Iterator[tuple[str, list[Contest]]]:
    network, folder = stage.input("train"), stage.input(f"features/{split}")
    heard, shift, features = posteriors(network, folder), frame_shift(network), Features(folder)

    def decide(window: StoredWindow) -> list[tuple[str, list[Contest]]]:
        frames = features.read(window) if rescorer.judge else None
        sounds = [Sound(heard[name], shift, 0, None if frames is None else frames[a:b]) for name, a, b in window.spans]
        return list(zip((name for name, *_ in window.spans), rescorer.contests(sounds), strict=True))

    for decided in progress(map_windows(decide, features.windows), split, total=len(features.windows)):
        yield from decided

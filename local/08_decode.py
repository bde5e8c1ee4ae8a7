"""Stage 8: tune the decoder on the dev set, and decode the dev and test sets.

Reads   data/dev.jsonl, text/transcripts/dev.txt, lexicon/, lm/binary/, features/{dev,test}/, train/
Writes  decode/decoder/                   the decoder, with its tuned weights and calibrated confidences
        decode/{dev,test}.txt             an id and its tagged words, as they are written
        decode/{dev,test}.spoken.txt      the same, as they were decoded
        decode/{dev,test}.nbest.jsonl     n-best lists with separate scores
        decode/folds.json                 the cross-validation, if `decode.folds` asks for it
"""

import logging

from harkje.acoustic.inference import frame_shift, posteriors
from harkje.corpora.manifests import read_manifest
from harkje.decoder.decoder import Decoder
from harkje.decoder.nbest import write_nbest
from harkje.decoder.settings import DecodeSettings
from harkje.decoder.tuning import Example, calibrate, cross_validate, errors_of, tune
from harkje.files import write_json
from harkje.lexicon.lexicon import Lexicon
from harkje.lexicon.pronounce import Pronouncer
from harkje.lexicon.units import Units
from harkje.lexicon.writing import Writer
from harkje.lm.ngram import NgramModel
from harkje.progress import progress
from harkje.recipe.stage import Stage
from harkje.scoring.errors import scoring_words
from harkje.tables import read_keyed, write_keyed

log = logging.getLogger("harkje")


def run(stage: Stage) -> None:
    settings = stage.settings(DecodeSettings)
    decoder = Decoder(
        Units.load(stage.input("lexicon/units")),
        Lexicon.read(stage.input("lexicon/lexicon.tsv")),
        NgramModel.load(stage.input("lm/binary")),
        stage.languages,
        settings,
        Pronouncer.load(stage.input("lexicon/pronouncer")),
    )
    network = stage.input("train")
    heard = {split: posteriors(network, stage.input(f"features/{split}")) for split in ("dev", "test")}

    references = read_keyed(stage.input("text/transcripts/dev.txt"))
    dev = [
        Example(
            heard["dev"][utterance.id],
            scoring_words(references[utterance.id], stage.languages),
            utterance.corpus,
            utterance.meeting or utterance.speaker,
        )
        for utterance in read_manifest(stage.input("data/dev.jsonl"))
    ]
    if settings.folds > 1:
        folds = cross_validate(decoder, dev, settings.folds)
        rows = [{"groups": groups, "wer": errors.wer, "words": errors.words, **vars(w)} for groups, w, errors in folds]
        write_json(stage.output / "folds.json", rows)
        log.info("WER of the folds: %s", ", ".join(f"{fold.errors.wer:.1f}" for fold in folds))
    if settings.tune:
        decoder = tune(decoder, dev)
    decoder = calibrate(decoder, dev)
    decoder.save(stage.output / "decoder")
    log.info("dev WER %.1f with %s", errors_of(decoder, dev).wer, decoder.settings.weights)

    writer, shift = Writer.load(stage.input("lexicon/writing")), frame_shift(network)
    for split, utterances in heard.items():
        lists = {key: decoder.nbest(frames, shift) for key, frames in progress(utterances.items(), split)}
        written = {key: " ".join(word.tagged for word in writer.write(best.words)) for key, (best, *_) in lists.items()}
        write_keyed(stage.output / f"{split}.txt", written)
        write_keyed(stage.output / f"{split}.spoken.txt", {key: best.text for key, (best, *_) in lists.items()})
        write_nbest(stage.output / f"{split}.nbest.jsonl", lists)

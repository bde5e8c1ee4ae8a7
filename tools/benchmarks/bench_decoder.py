"""A recipe's decoder against flashlight-text and pyctcdecode on its test posteriors, and with a large lexicon."""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from measure import print_table, run

from harkje.acoustic.inference import frame_shift, posteriors
from harkje.decoder.decoder import Decoder
from harkje.decoder.nbest import oracle_errors
from harkje.decoder.tuning import Example, confidence_error
from harkje.lexicon.lexicon import Lexicon
from harkje.lm.arpa import write_arpa
from harkje.lm.corpus import Corpus
from harkje.lm.estimate import estimate
from harkje.scoring.errors import Errors, count_errors, scoring_words
from harkje.tables import read_keyed
from harkje.tags import tag, untag

LARGE = 190_000  # words
LOAD = """
import sys, time
started = time.perf_counter()
from pathlib import Path
import numpy as np
from harkje.decoder.decoder import Decoder
imported = time.perf_counter()
decoder = Decoder.load(Path(sys.argv[1]))
loaded = time.perf_counter()
decoder.decode(np.zeros((5, len(decoder.units.symbols))), 0.02)
print(imported - started, loaded - imported, time.perf_counter() - loaded)
print(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])  # getrusage would count the parent's peak
"""
Decode = Callable[[np.ndarray], Sequence[str]]


def ours(decoder: Decoder) -> Iterator[tuple[str, Decode]]:
    narrower = [{"beam": 12, "unit_beam": 7, "max_tokens": 50}, {"beam": 9, "unit_beam": 5, "max_tokens": 15}]
    for changes in [{}, *narrower]:
        each = decoder.with_settings(**changes)
        name = ", ".join(f"{key} {value}" for key, value in changes.items()) or "defaults"
        yield f"Harkje, {name}", lambda frames, each=each: [word.text for word in each.decode(frames, 1)]


def flashlight(decoder: Decoder, arpa: Path) -> Iterator[tuple[str, Decode]]:
    """With our lexicon, model and tuned weights. Its model's scores are log10, and it has no switch cost."""
    from flashlight.lib.text import decoder as fl
    from flashlight.lib.text.decoder.kenlm import KenLM
    from flashlight.lib.text.dictionary import Dictionary

    units, weights, lexicon = decoder.units, decoder.settings.weights, decoder.lexicon
    words = Dictionary([*lexicon.words, "<unk>"])
    lm, trie = KenLM(str(arpa), words), fl.Trie(len(units.symbols), units.boundary)
    for entry in lexicon.entries:
        word = words.get_index(entry.word)
        trie.insert([*map(units.ids.get, entry.units), units.boundary], word, lm.score(lm.start(False), word)[1])
    trie.smear(fl.SmearingMode.MAX)

    def decode(peer: fl.LexiconDecoder, frames: np.ndarray) -> list[str]:
        frames = with_bonus(decoder, frames)
        frames = np.vstack((frames, np.where(np.arange(frames.shape[1]) == units.boundary, 0, -5)), dtype=np.float32)
        best = peer.decode(frames.ctypes.data, *frames.shape)[0]  # a word ends only at a boundary: hence the last row
        return [words.get_entry(word) for word in best.words if word >= 0]

    for beam, tokens, threshold in (200, len(units.symbols), 25), (50, len(units.symbols), 25), (50, 10, 16):
        scores = weights.lm * np.log(10), weights.word, -np.inf, 0
        options = fl.LexiconDecoderOptions(beam, tokens, threshold, *scores, False, fl.CriterionType.CTC)
        peer = fl.LexiconDecoder(options, trie, lm, units.boundary, units.blank, words.get_index("<unk>"), [], False)
        name = f"flashlight-text, beam {beam}, {tokens} units, threshold {threshold}"
        yield name, lambda frames, peer=peer: decode(peer, frames)


def pyctcdecode(decoder: Decoder, work: Path, arpa: Path) -> Iterator[tuple[str, Decode]]:
    """It cannot tell languages apart, so it gets a model of the same text without tags."""
    from pyctcdecode import build_ctcdecoder

    text = Corpus.read(sorted((work / "text/sources").glob("*.txt")))
    lm = estimate(text.renamed(lambda token: untag(token, decoder.languages)), decoder.lm.order)
    write_arpa(lm, arpa)
    labels = ["", " ", *decoder.units.symbols[2:]]
    peer = build_ctcdecoder(labels, str(arpa), unigrams=lm.words, alpha=0.7)
    yield "pyctcdecode, defaults, alpha 0.7", lambda frames: peer.decode(with_bonus(decoder, frames)).split()


def with_bonus(decoder: Decoder, frames: np.ndarray) -> np.ndarray:
    return frames + np.float32(decoder.settings.weights.sound) * (np.arange(frames.shape[1]) != decoder.units.blank)


def race(decoder: Decoder, work: Path, scratch: Path) -> None:
    frames, texts = posteriors(work / "train", work / "features/test"), read_keyed(work / "text/transcripts/test.txt")
    examples = [Example(frames[key], scoring_words(texts[key], decoder.languages)) for key in frames]
    audio, rows = frame_shift(work / "train") * sum(map(len, frames.values())), []
    peers = [*flashlight(decoder, work / "lm/lm.arpa"), *pyctcdecode(decoder, work, scratch / "untagged.arpa")]
    for name, decode in [*ours(decoder), *peers]:
        decode(examples[0].log_probs)
        started = time.process_time()
        found = [decode(example.log_probs) for example in examples]
        seconds, errors = time.process_time() - started, Errors()
        for example, words in zip(examples, found, strict=True):
            errors += count_errors(example.reference, scoring_words(" ".join(words), decoder.languages))
        rows.append([name, f"{errors.wer:.1f}", f"{seconds / audio:.5f}"])
    print_table(["Decoder", "WER", "RTF"], rows)
    oracle = sum(oracle_errors(decoder.lattice(each.log_probs, 1), each.reference) for each in examples)
    figures = [f"{100 * oracle / errors.words:.1f}", f"{confidence_error(decoder, examples):.3f}"]
    print_table(["Lattice oracle WER", "Calibration error"], [figures])


def large_lexicon(decoder: Decoder, word_list: Path, scratch: Path) -> None:
    more = [tag(word.lower(), decoder.languages[0]) for word in word_list.read_text(encoding="utf-8").split()]
    lexicon = Lexicon.spelled([*decoder.lexicon.words, *more[::2], *more[1::2]], decoder.units, decoder.languages)
    del lexicon.entries[LARGE:]
    started = time.perf_counter()
    large = Decoder(decoder.units, lexicon, decoder.lm, decoder.languages)
    built = time.perf_counter() - started
    large.save(scratch / "large")
    *times, peak = map(float, run(sys.executable, "-c", LOAD, scratch / "large").output.split())
    seconds = [f"{each:.2f}" for each in (built, *times)]
    header = ["Words", "Build, s", "Imports, s", "Load, s", "First call, s", "Peak, MiB"]
    print_table(header, [[len(lexicon.entries), *seconds, f"{peak / 1024:.0f}"]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a work folder with letter units, in which stage 8 has run")
    parser.add_argument("--words", type=Path, metavar="FILE", help=f"time only a lexicon filled up to {LARGE:,} words")
    arguments = parser.parse_args()
    decoder = Decoder.load(arguments.work / "decode/decoder")
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.words:
            large_lexicon(decoder, arguments.words, Path(scratch))
        else:
            race(decoder, arguments.work, Path(scratch))


if __name__ == "__main__":
    main()

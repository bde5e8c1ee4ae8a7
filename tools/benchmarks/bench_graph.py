"""Export a recipe's decoder as HLG, and compare its words and its speed with kaldi-decoder's and Kaldi's."""

import argparse
import re
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import kaldi_decoder
import kaldifst
import numpy as np
from measure import print_table, run

from harkje.acoustic.inference import frame_shift, posteriors
from harkje.decoder.decoder import Decoder
from harkje.decoder.nbest import Hypothesis
from harkje.lm.prune import prune
from harkje.scoring.score import score
from harkje.tables import read_keyed
from harkje.tags import split_tag

EXPORT = """
import sys
from pathlib import Path
from harkje.decoder.decoder import Decoder
from harkje.decoder.export import export_graph
export_graph(Decoder.load(Path(sys.argv[1])), Path(sys.argv[2]))
"""
LATGEN = "latgen-faster-mapped"
WIDE, MAX_ACTIVE = 22, 7000
BEAMS = (10, 13, 16)
ROUNDING = 0.02  # the graph's weights are quantised
Frames = dict[str, np.ndarray]


class BestPath(NamedTuple):
    words: list[str]
    score: float
    acoustic: float
    sounds: int


class Peer:
    """kaldi-decoder on the exported graph."""

    def __init__(self, folder: Path) -> None:
        self.graph = kaldifst.StdConstFst(kaldifst.StdVectorFst.read(str(folder / "HLG.fst")))
        self.words = list(read_keyed(folder / "words.txt"))

    def decode(self, log_probs: np.ndarray, beam: float) -> BestPath:
        decoder = kaldi_decoder.FasterDecoder(self.graph, kaldi_decoder.FasterDecoderOptions(beam, MAX_ACTIVE))
        decoder.decode(kaldi_decoder.DecodableCtc(log_probs))
        _, units, labels, cost = kaldifst.get_linear_symbol_sequence(decoder.get_best_path()[1])
        words = [self.words[label] for label in labels]
        return BestPath(words, -cost.value1 - cost.value2, -cost.value2, sum(unit > 1 for unit in units))


def verdict(decoder: Decoder, ours: Hypothesis, theirs: BestPath) -> str:
    """Why two results differ, told from what the peer's path scores in the graph and under the exact model."""
    if ours.text.split() == theirs.words:
        return "The same tagged words"
    weights = decoder.settings.weights
    languages = [split_tag(word, decoder.languages)[1] for word in theirs.words]
    exact = (
        theirs.acoustic
        + weights.lm * np.log(10) * sum(decoder.lm.log_probs(theirs.words))
        + weights.word * len(theirs.words)
        + weights.switch * sum(one != other for one, other in pairwise(languages))
        + weights.sound * theirs.sounds
    )
    if abs(exact - ours.score) < ROUNDING:
        return "A tie"
    if exact > ours.score:
        return "Harkje's beam lost the better path"
    if theirs.score > ours.score - ROUNDING:
        return "The peer's path wins only by backing off where an n-gram exists"
    return "The peer's beam lost the better path"


def timed(decode: Callable[[np.ndarray], Sequence[str]], frames: Frames) -> tuple[dict[str, str], float]:
    decode(next(iter(frames.values())))
    started = time.perf_counter()
    texts = {key: " ".join(decode(log_probs)) for key, log_probs in frames.items()}
    return texts, time.perf_counter() - started


def prepare_kaldi(programs: Path, folder: Path, frames: Frames, units: int) -> None:
    """Write the posteriors as an archive, and a model in which transition n has the pdf n - 1, as HLG's labels do."""
    with (folder / "frames.ark").open("wb") as archive:
        for key, matrix in frames.items():
            shape = struct.pack("<bibi", 4, len(matrix), 4, units)
            archive.write(key.encode() + b" \0BFM " + shape + matrix.astype("<f4").tobytes())
    (folder / "topo").write_text(
        f"<Topology> <TopologyEntry> <ForPhones> {' '.join(map(str, range(1, units + 1)))} </ForPhones> "
        "<State> 0 <PdfClass> 0 <Transition> 1 1.0 </State> <State> 1 </State> </TopologyEntry> </Topology>"
    )
    run(programs / "gmm-init-mono", folder / "topo", "1", folder / "model", folder / "tree")


def latgen(programs: Path, folder: Path, words: Sequence[str], beam: float) -> tuple[dict[str, str], float]:
    """Kaldi at its fastest, with next to no lattice; and its own figure for the time, which leaves out loading."""
    options = [f"--beam={beam}", f"--max-active={MAX_ACTIVE}", "--acoustic-scale=1", "--allow-partial=true"]
    options += ["--lattice-beam=0.1", "--determinize-lattice=false"]
    files = [folder / "model", folder / "HLG.fst", f"ark:{folder}/frames.ark", "ark:/dev/null", "ark,t:-"]
    done = subprocess.run([programs / LATGEN, *options, *files], capture_output=True, text=True, check=True)
    rows = map(str.split, done.stdout.splitlines())
    texts = {key: " ".join(words[int(label)] for label in labels) for key, *labels in rows}
    return texts, float(re.search(r"Time taken ([\d.]+)", done.stderr)[1])


def reduced(decoder: Decoder, words: int | None, threshold: float) -> Decoder:
    """With only the likeliest words, and a pruned model."""
    model, lexicon = decoder.model_words, decoder.lexicon
    ranked = sorted(lexicon.words, key=lambda word: -model.unigrams[model.ids[word]] if word in model.ids else np.inf)
    kept = set(ranked[:words])
    lexicon.entries = [entry for entry in lexicon.entries if entry.word in kept]
    lm = prune(decoder.lm, threshold) if threshold else decoder.lm
    return Decoder(decoder.units, lexicon, lm, decoder.languages, decoder.settings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a work folder in which stage 8 has run")
    parser.add_argument("--kaldi", type=Path, help=f"the folder with Kaldi's {LATGEN}, if that is not on the PATH")
    parser.add_argument("--words", type=int, metavar="N", help="keep only the likeliest words")
    parser.add_argument("--prune", type=float, default=0, metavar="T", help="prune the model, as `lm.prune` does")
    arguments = parser.parse_args()
    work, program = arguments.work, shutil.which(LATGEN, path=arguments.kaldi)
    decoder = reduced(Decoder.load(work / "decode/decoder"), arguments.words, arguments.prune)
    closed, shift = decoder.with_settings(open_vocabulary=False), frame_shift(work / "train")
    frames = posteriors(work / "train", work / "features/test")
    with tempfile.TemporaryDirectory() as scratch:
        decoder.save(Path(scratch, "decoder"))
        export = run(sys.executable, "-c", EXPORT, Path(scratch, "decoder"), folder := Path(scratch, "graph"))
        peer = Peer(folder)
        sizes = len(decoder.lexicon.words), sum(decoder.lm.counts), (folder / "HLG.fst").stat().st_size >> 20
        print_table(
            ["Words", "N-grams", "HLG, MiB", "Export, s", "Peak, MiB"],
            [[*sizes, f"{export.seconds:.0f}", f"{export.peak_mib:.0f}"]],
        )

        wide = closed.with_settings(beam=WIDE, unit_beam=WIDE, max_tokens=MAX_ACTIVE)
        verdicts = Counter(
            verdict(wide, wide.nbest(log_probs, shift, count=1)[0], peer.decode(log_probs, WIDE))
            for log_probs in frames.values()
        )
        shares = [[cause, count, f"{100 * count / len(frames):.1f}"] for cause, count in verdicts.most_common()]
        print_table(["Outcome", "Utterances", "%"], shares)

        def ours(chosen: Decoder) -> tuple[dict[str, str], float]:
            return timed(lambda log_probs: [word.tagged for word in chosen.decode(log_probs, shift)], frames)

        results = {("Harkje, open vocabulary", decoder.settings.beam): ours(decoder)}
        for beam in BEAMS:
            results["Harkje", beam] = ours(closed.with_settings(beam=beam))
        for beam in BEAMS:
            results["kaldi-decoder", beam] = timed(lambda one, beam=beam: peer.decode(one, beam).words, frames)
        if program:
            prepare_kaldi(Path(program).parent, folder, frames, len(decoder.units.symbols))
            results |= {(LATGEN, beam): latgen(Path(program).parent, folder, peer.words, beam) for beam in BEAMS}
    references, audio = read_keyed(work / "text/transcripts/test.txt"), shift * sum(map(len, frames.values()))
    rows = [
        [
            name,
            f"{beam:g}",
            f"{score(references, texts, decoder.languages).overall.counts.wer:.1f}",
            f"{seconds / audio:.5f}",
        ]
        for (name, beam), (texts, seconds) in results.items()
    ]
    print_table(["Decoder", "Beam", "WER", "RTF"], rows)


if __name__ == "__main__":
    main()

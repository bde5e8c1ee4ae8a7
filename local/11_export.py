"""Stage 11: write the model folder, and try it on a recording joined from test utterances.

Reads   train/, features/encoder/, decode/decoder/, rescore/rescorer/, lexicon/writing/, text/{readable,tagger}/,
        speakers/embedder/; for the card data/, text/sources/ and score/
Writes  model/, example/joined.{wav,srt}; and as the `export` settings ask, model/graph/ and model/onnx/
"""

from harkje.acoustic.network import Network
from harkje.acoustic.onnx import export_onnx
from harkje.acoustic.packing import plain_windows
from harkje.acoustic.settings import FeatureSettings
from harkje.audio.media import write_wav
from harkje.corpora.manifests import read_manifest
from harkje.decoder.decoder import Decoder
from harkje.decoder.export import export_graph
from harkje.files import read_lines, read_text, write_text
from harkje.model_folder import copy_part, seal
from harkje.recipe.card import model_card
from harkje.recipe.config import ExportSettings
from harkje.recipe.stage import Stage
from harkje.recognizer import Recognizer
from harkje.subtitles.formats import write_transcript

EXAMPLE_SECONDS = 60
PARTS = {
    "decode/decoder": "decoder",
    "lexicon/writing": "writing",
    "text/readable": "readable",
    "text/tagger": "tagger",
}
OPTIONAL_PARTS = {"rescore/rescorer": "rescorer", "speakers/embedder": "speakers"}


def run(stage: Stage) -> None:
    model = stage.output
    copy_part(stage.input("train"), model / "acoustic", without="voices")  # those are the corpus's speakers
    if stage.has("features/encoder") and not stage.has("train/encoder"):
        copy_part(stage.input("features/encoder"), model / "acoustic/encoder")
    for source, name in (PARTS | OPTIONAL_PARTS).items():
        if source in PARTS or stage.has(source):
            copy_part(stage.input(source), model / name)
    seal(model, stage.languages)

    settings = stage.settings(ExportSettings)
    if settings.graph:
        export_graph(Decoder.load(model / "decoder"), model / "graph")
    if settings.onnx:
        export_onnx(Network.load(model / "acoustic"), model / "onnx")

    sources = sorted(stage.input("text/sources").glob("*.txt"))
    text_words = {path.stem: sum(len(line.split()) for _, line in read_lines(path)) for path in sources}
    speech = read_manifest(stage.input("data/train.jsonl"))
    results = read_text(stage.input("score/RESULTS.md"))
    encoder = stage.settings(FeatureSettings).encoder
    write_text(model / "README.md", model_card(stage.languages, encoder, speech, text_words, results))
    write_text(model / "scores.json", read_text(stage.input("score/scores.json")))

    # Beside the model, which must hold no speech of the corpus.
    recording = model.with_name("example") / "joined.wav"
    for window in plain_windows(read_manifest(stage.input("data/test.jsonl")), EXAMPLE_SECONDS)[:1]:
        write_wav(recording, window.render()[0])
        write_transcript(Recognizer(model).transcribe(recording), recording.with_suffix(".srt"))

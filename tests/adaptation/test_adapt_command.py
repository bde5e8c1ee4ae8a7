"""`harkje adapt` and `harkje transcribe`, on the mini recipe's model and on a tiny Hugging Face model."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from harkje import HarkjeError, Recognizer, adapt
from harkje.acoustic.model import TrainedModel
from harkje.audio.media import read, write_wav
from harkje.corpora.espeak import Reading, read_out
from harkje.model_folder import verify
from harkje.scoring.errors import count_errors, scoring_words
from harkje.subtitles.formats import read_transcript

pytestmark = pytest.mark.xdist_group("mini")
MOTION = "De raad vraagt Wietske Dorenbos om een stille kademuur. De bewoners van Grolloo willen een lage veerpont."


@pytest.fixture(scope="module")
def model(mini_work):
    return mini_work / "model"


@pytest.fixture(scope="module")
def meeting(tmp_path_factory):
    folder = tmp_path_factory.mktemp("Ried Súdwest")
    (folder / "papers").mkdir()
    (folder / "papers/moasje 1.txt").write_text(MOTION, encoding="utf-8")
    (folder / "papers/scan.pdf").write_bytes(b"%PDF-1.4 and no more")
    write_wav(folder / "raad.wav", read(*read_out([Reading(MOTION, "nl", 160)], folder)))
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def errors(transcript):
    return count_errors(scoring_words(MOTION, ()), scoring_words(transcript.text, ())).errors


def test_the_adapted_model_is_whole_and_better_and_the_original_untouched(harkje, model, meeting, tmp_path):
    original = shutil.copytree(model, tmp_path / "original")
    before, new = contents(original), tmp_path / "new model"
    outcome = harkje("adapt", original, "-o", new, meeting / "papers")
    assert (outcome.status, "names: 4" in outcome.out, "scan.pdf" in outcome.err) == (0, True, True)
    assert contents(original) == before
    (weights,) = (new / "acoustic").glob("*.safetensors")
    assert weights.samefile(original / "acoustic" / weights.name)

    shutil.rmtree(original)
    transcript = Recognizer(new).transcribe(meeting / "raad.wav")
    assert errors(transcript) <= errors(Recognizer(model).transcribe(meeting / "raad.wav")) / 2
    assert "Wietske Dorenbos" in transcript.readable().text
    command = "transcribe", meeting / "raad.wav", "--model", model, "-o", tmp_path, "--context", meeting / "papers"
    assert harkje(*command).status == 0
    assert read_transcript(tmp_path / "raad.json").readable().text == transcript.readable().text


def test_changed_papers_are_transcribed_again(harkje, model, meeting, tmp_path):
    agenda = tmp_path / "agenda.md"
    agenda.write_text("De raad.")
    command = "transcribe", meeting / "raad.wav", "--model", model, "-o", tmp_path, "--context", f"nl={agenda}"
    assert ["done already" in harkje(*command).err for _ in range(2)] == [False, True]
    agenda.write_text(MOTION)
    assert "done already" not in harkje(*command).err


def test_the_clerks_edits_are_fed_back_and_never_lost(harkje, model, meeting, tmp_path):
    new, listed = tmp_path / "new", tmp_path / "new/terms.tsv"
    command = "adapt", model, meeting / "papers", "-o", new
    harkje(*command)
    listed.write_text(listed.read_text().replace("Grolloo\t0.2\t\t", "Grollo-Oost\t2\t\tgrolloo"))
    (new / "notes.txt").write_text("mine")
    refused = harkje(*command)
    assert (refused.status, "has been edited" in refused.err) == (2, True)
    assert harkje(*command, "--terms", listed).status == 0
    assert ((new / "notes.txt").read_text(), "Grollo-Oost" in listed.read_text()) == ("mine", True)

    adapt(new, [], tmp_path / "newer", terms=["Sneek"])
    terms = {term.text: term.weight for term in Recognizer(tmp_path / "newer").system.decoder.terms}
    assert (terms["Grollo-Oost"], "Sneek" in terms, "Grolloo" in terms) == (2, True, False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("{model} -o {out}", "nothing to adapt"),
        ("{model} {papers} -o {model}", "must stay as it is"),
        ("{model} {papers} -o {model}/inside", "must stay as it is"),
        ("{model} {papers} -o {papers}", "holds other files"),
        ("{model} {papers}/gone.pdf -o {out}", "gone.pdf: No such file"),
        ("{model} {papers}/scan.pdf -o {out}", "cannot read this PDF"),
        ("{model} {papers}/leden.csv -o {out}", "give it with --terms"),
        ("{model} {papers} --weight 0 -o {out}", "between 0 and 1"),
        ("{model} de={papers} -o {out}", "no language 'de'"),
        ("{model} {papers} --text-from {model} -o {out}", "is for a Hugging Face model"),
        ("{papers} {papers} -o {out}", "model.json"),
        ("{whisper} {papers} -o {out}", "name a CTC model"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(harkje, model, meeting, whisper_folder, tmp_path, arguments, cause):
    names = {"model": model, "papers": meeting / "papers", "out": tmp_path / "out", "whisper": whisper_folder}
    outcome = harkje("adapt", *(argument.format(**names) for argument in arguments.split()))
    assert (outcome.status, cause in outcome.err, list(tmp_path.iterdir())) == (2, True, [])


def test_adapting_our_own_model_needs_no_torch(model, meeting, tmp_path):
    script = "import harkje, sys; harkje.adapt(*sys.argv[1:]); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script, model, meeting / "papers", tmp_path / "new"]).returncode == 0


def test_two_passes_run_the_network_once(model, meeting, tmp_path, monkeypatch):
    sound, calls, hear = read(meeting / "raad.wav"), [], TrainedModel.hear
    write_wav(tmp_path / "long.wav", np.concatenate([sound, sound[100:], sound[333:]]))
    monkeypatch.setattr(TrainedModel, "hear", lambda *arguments: calls.append(1) or hear(*arguments))
    once = Recognizer(model).transcribe(tmp_path / "long.wav")
    windows = len(calls)
    twice, missing = Recognizer(model, two_pass=True).transcribe_all([tmp_path / "long.wav", tmp_path / "gone.wav"])
    assert (windows > 1, len(calls), isinstance(missing, OSError)) == (True, 2 * windows, True)
    assert twice.duration == once.duration
    assert twice.words != once.words
    assert count_errors(once.text.split(), twice.text.split()).wer < 30


def test_whisper_cannot_do_two_passes(whisper_folder):
    with pytest.raises(HarkjeError, match="name a CTC model"):
        Recognizer(whisper_folder, two_pass=True)


def test_a_hugging_face_model_gets_our_text_parts_and_keeps_no_pickle(model, ctc_folder, meeting, tmp_path):
    pickled = shutil.copytree(ctc_folder, tmp_path / "pickled")
    torch.save(load_file(pickled / "model.safetensors"), pickled / "pytorch_model.bin")
    (pickled / "model.safetensors").unlink()
    adapt(pickled, meeting / "papers", tmp_path / "new", text_from=model)
    shutil.rmtree(pickled)
    files = verify(tmp_path / "new").files
    assert {name.rpartition(".")[2] for name in files} == {"json", "safetensors", "npy"}
    recognizer = Recognizer(tmp_path / "new")
    assert {"gemeente-fy", "kademuur-nl"} <= set(recognizer.system.decoder.lexicon.words)
    assert {word.language for word in recognizer.transcribe(meeting / "raad.wav").words} & {"fy", "nl"}


def test_a_hugging_face_model_needs_only_papers(harkje, ctc_folder, meeting, tmp_path):
    assert harkje("adapt", ctc_folder, meeting / "papers", "--language", "nl", "-o", tmp_path / "new").status == 0
    assert json.loads((tmp_path / "new/model.json").read_text())["languages"] == ["nl"]
    assert (tmp_path / "new/acoustic/model.safetensors").samefile(ctc_folder / "model.safetensors")
    in_memory = Recognizer(ctc_folder, context=meeting / "papers", language="nl").transcribe(meeting / "raad.wav")
    assert in_memory.words
    assert Recognizer(tmp_path / "new").transcribe(meeting / "raad.wav") == in_memory

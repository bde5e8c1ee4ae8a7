import json
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from harkje.corpora.manifests import read_manifest
from harkje.decoder.settings import Weights
from harkje.harvest.supervision import Minutes
from harkje.transcript import Transcript, Word

# Model-written.
HEARD = "ik open de vergadering van de ra(o/a)d en wij spreken vandaag over twaalf nieuwe woningen in het dorp"
SAID = HEARD.replace("(o/a)", "a")
MINUTES = "De voorzitter: Ik open de vergadering van de raad. Wij praten over 12 nieuwe woningen in het mooie dorp."


@pytest.fixture
def harvest(harkje, stand_in, tmp_path):
    def run(*arguments, model=stand_in.folder):
        outcome = harkje("harvest", *arguments, "--model", model, "--language", "nl", "-o", tmp_path / "out")
        manifest = tmp_path / "out/train.jsonl"
        outcome.texts = [each.text for each in read_manifest(manifest)] if manifest.exists() else None
        return outcome

    return run


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def test_minutes_settle_doubt_but_do_not_overrule_clear_speech(harvest, stand_in, tmp_path):
    outcome = harvest(stand_in.record(HEARD), written(tmp_path / "notulen.txt", MINUTES))
    assert (outcome.status, " ".join(outcome.texts)) == (0, SAID)
    hours = json.loads((tmp_path / "out/report.json").read_text())["hours"]
    assert 3600 * hours["kept"] == pytest.approx(9, abs=0.1)
    assert outcome.out.split()[0] == "kept"


def test_a_short_word_that_the_minutes_lack_is_kept(harvest, stand_in, tmp_path, monkeypatch):
    monkeypatch.setattr("harkje.adaptation.mixing.CAUTIOUS", Weights(lm=0.5, word=-12, unknown=-2, spelling=0.2))
    said = SAID.replace("open", "open u")
    assert harvest(stand_in.record(said), written(tmp_path / "notulen.txt", SAID)).texts == [said]


def test_lhotse_and_the_recipes_read_the_manifest(harkje, harvest, stand_in, tmp_path):
    from lhotse import CutSet, validate

    harvest(stand_in.record(SAID))
    (cut,) = cuts = CutSet.from_file(tmp_path / "out/train.jsonl").to_eager()
    validate(cuts, read_data=True)
    assert (cut.supervisions[0].text, cut.supervisions[0].language) == (SAID, "nl")
    assert harkje("data", "check", tmp_path / "out").status == 0


def test_with_no_text_a_mumbled_word_is_cut_out(harvest, stand_in, tmp_path):
    general = written(tmp_path / "all.txt", SAID.replace("spreken", "praten"))
    outcome = harvest(stand_in.record(SAID.replace("spreken", "sp?e??n")), "--general", general)
    assert outcome.texts == [part.strip() for part in SAID.split("spreken")]
    assert "0.0%" not in next(line for line in outcome.out.splitlines() if line.startswith("doubtful"))


def test_general_text_steers_the_search(harvest, stand_in, tmp_path):
    media = stand_in.record(HEARD)
    assert "raad" not in " ".join(harvest(media).texts)
    assert "raad" in " ".join(harvest(media, "--general", written(tmp_path / "all.txt", MINUTES)).texts)


def test_a_folder_pairs_texts_by_name_survives_a_bad_file_and_resumes(harvest, stand_in, tmp_path):
    (folder := tmp_path / "2025").mkdir()
    for name in ("a.wav", "b.wav"):
        stand_in.record(HEARD, f"2025/{name}")
    written(folder / "a.srt", f"1\n00:00:00,000 --> 00:00:09,000\n{MINUTES}\n")
    written(folder / "broken.mp4", "no video")
    outcome = harvest(folder)
    assert (outcome.status, "broken.mp4" in outcome.err, " ".join(outcome.texts).count("raad")) == (2, True, 1)
    written(folder / "b.txt", MINUTES)
    written(tmp_path / "out/recordings/.draft-1-b.json", '{"media')  # as a SIGKILL leaves it
    assert (harvest(folder).texts, len(stand_in.heard)) == ([SAID] * 2, 3)
    assert len(harvest(stand_in.record(SAID, "a.wav")).texts) == 3  # another year's file of the same name


def test_interpreters_and_translations_are_translated_into_the_language_model(harvest, stand_in, tmp_path, monkeypatch):
    dictionary = {"I open the council meeting.": "Ik open de vergadering van de raad."}
    english = Transcript(
        tuple(Word(text, n, n + 1, "en", written=text) for n, text in enumerate(*map(str.split, dictionary))), 5
    )
    interpreted = []
    recognizer = SimpleNamespace(transcribe=lambda path: interpreted.append(soundfile.read(path)[0].mean()) or english)
    monkeypatch.setattr("harkje.recognizer.Recognizer", lambda model, language: recognizer)
    monkeypatch.setattr(
        "harkje.subtitles.translator.Translator", lambda *_: lambda lines, _: [*map(dictionary.get, lines)]
    )
    media, translator = stand_in.record(HEARD), ("--translation-model", stand_in.folder)
    soundfile.write(media, np.tile([0.25, 0.5], (9 * 16000, 1)), 16000)

    outcome = harvest(
        media, "--channel", 1, "--interpreter", "en=0", "--interpreter-model", stand_in.folder, *translator
    )
    assert "raad" in outcome.texts[0]
    assert (interpreted, stand_in.heard[0].mean()) == (pytest.approx([0.25], abs=1e-3), pytest.approx(0.5, abs=1e-3))
    assert read_manifest(tmp_path / "out/train.jsonl")[0].channel == 1
    document = written(tmp_path / "minutes.txt", *dictionary)
    assert "raad" in harvest(media, "--channel", 1, "--translated", f"en={document}", *translator).texts[0]


def test_whisper_teaches_and_the_text_confirms_it(harvest, stand_in, tmp_path, monkeypatch):
    words = tuple(Word(text, n / 2, n / 2 + 0.4, "nl", 0.55) for n, text in enumerate(SAID.split()))
    whisper = SimpleNamespace(transcribe=lambda path: Transcript(words, 9))
    monkeypatch.setattr("harkje.harvest.teacher.WhisperRecognizer", lambda model, language: whisper)
    written(stand_in.folder / "config.json", '{"model_type": "whisper"}')
    media, minutes = stand_in.record(SAID), written(tmp_path / "notulen.txt", MINUTES)
    assert harvest(media).texts == []
    assert harvest(media, minutes).texts == [SAID[: SAID.index(" en ")], SAID[SAID.index("over") :]]
    assert "not Whisper" in harvest(media, "--general", minutes).err


def test_a_passage_is_found_wherever_the_text_has_it():
    random = np.random.default_rng(0)
    text = [f"w{number}" for number in random.zipf(1.3, 5000)]
    for start in (4000, 0, 4980, 1234):
        heard = [
            Word(word, 0, 0, confidence=0.5)
            for word in [*text[start : start + 9], "eh", *text[start + 10 : start + 20]]
        ]
        assert [word.confidence > 0.5 for word in Minutes(text).confirmed(heard)] == [True] * 9 + [False] + [True] * 10
    assert Minutes(text).passage(("w1", "w1", *"abcdef")) == ()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["gone.pdf"], "gone.pdf: No such file"),
        (["Ried Súdwest 2.wav"], "in the place of a text"),
        (["--text-weight", 1], "text_weight"),
        (["--min-confidence", "nan"], "min_confidence"),
        (["--interpreter", "en=1"], "--channel"),
        (["--interpreter", "en=1", "--channel", 0], "--interpreter-model"),
        (["--channel", 3], "no channel 3"),
    ],
)
def test_mistakes_are_named(harvest, stand_in, options, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = harvest(stand_in.record(SAID), *options)
    assert (outcome.status, cause in outcome.err, outcome.out, outcome.texts or None) == (2, True, "", None)


def test_a_corpus_is_not_overwritten(harkje, stand_in, tmp_path):
    manifest = written(tmp_path / "train.jsonl", "my own")
    outcome = harkje("harvest", stand_in.record(SAID), "--model", stand_in.folder, "-o", tmp_path)
    assert (outcome.status, manifest.read_text()) == (2, "my own")

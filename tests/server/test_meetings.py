"""Jobs, edits, downloads, the corpus and deletion."""

import errno
import io
import signal
import sqlite3
import time
import zipfile

import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje import HarkjeError
from harkje.corpora.loading import load_corpus
from harkje.corpora.settings import CorpusSettings
from harkje.readable.restorer import Restorer
from harkje.server.cues import Corrections, EditedCue, cues_to_edit
from harkje.server.jobs import ATTEMPTS
from harkje.server.store import Options, Store
from harkje.subtitles.formats import FORMATS, render
from harkje.subtitles.profiles import PROFILES
from harkje.transcript import Transcript, Word


def reworded(change, text, **fields):
    """With another first word."""
    (first, *rest), *lines = change["cue"]["lines"]
    return change | {"cue": change["cue"] | fields | {"lines": [[first | {"text": text}, *rest], *lines]}}


def test_an_unedited_meeting_downloads_as_transcribe_writes_it(server, wav, heard):
    accepted = server.upload(wav)
    meeting = server.finished(key := accepted.json()["id"])
    assert (accepted.status_code, meeting["title"], meeting["progress"]) == (202, "Ried Súdwest 2", 1)
    for kind in set(FORMATS) - {"docx"}:
        assert server.download(key, kind).content == render(heard, kind, name="Ried Súdwest 2")
    document = server.download(key, "docx")
    assert "word/document.xml" in zipfile.ZipFile(io.BytesIO(document.content)).namelist()
    assert document.headers["content-disposition"].endswith("Ried%20S%C3%BAdwest%202.docx")
    part = server.http.get(f"/api/meetings/{key}/media/recording", headers={"Range": "bytes=100-199"})
    assert (part.status_code, part.content) == (206, wav.read_bytes()[100:200])


def test_an_agenda_is_used_and_a_bad_document_costs_only_itself(server, wav, heard):
    name = " ".join(heard.text.split()[-2:]).title()
    agenda = f"Wy prate hjoed oer {name} en it plan. De brief fan {name} is binnen. Dêrnei komt {name} werom."
    meeting = server.finished(server.upload(wav, ("wurklist.txt", agenda.encode()), ("scan.pdf", b"%PDF")).json()["id"])
    assert (meeting["state"], meeting["message"][:39]) == ("ready", "left out scan.pdf: cannot read this PDF")
    assert name in server.download(meeting["id"], "txt").text
    assert "foto.png: this kind of file is not a document" in server.upload(wav, ("foto.png", b"x")).text


def test_progress_a_full_queue_and_a_restart(serve, wav, gated, heard):
    server = serve(max_queue=2)
    keys = [server.upload(wav).json()["id"] for _ in range(2)]
    assert gated.reached.wait(60)
    refused = server.upload(wav)
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "10")
    waiting, running = server.meetings()
    assert (waiting["state"], running["state"], 0.2 < running["progress"] < 0.8) == ("waiting", "running", True)
    assert server.http.get(f"/api/meetings/{keys[0]}/cues").status_code == 409
    server = serve()
    gated.open.set()
    assert [server.finished(key)["state"] for key in keys] == ["ready", "ready"]


def test_sigkill_loses_no_upload_edit_or_live_word(spawn, serve, wav, speech, tmp_path, until):
    server = spawn("--data", tmp_path / "meetings")
    edited = server.finished(server.upload(wav).json()["id"])["id"]
    with server.socket() as socket:
        said = " ".join(reply["text"] for reply in server.speak(socket, speech) if "text" in reply)
        keys = [server.upload(wav).json()["id"] for _ in range(3)]
        assert server.edit(edited, reworded(server.cues(edited)[0], "Bewarre")).is_success
        server.process.send_signal(signal.SIGKILL)
        server.process.wait()
    with sqlite3.connect(tmp_path / "meetings/meetings.sqlite") as database:
        assert {"live", "waiting"} <= {state for (state,) in database.execute("SELECT state FROM meetings")}
    server = serve()
    assert len({server.download(server.finished(key)["id"], "txt").text for key in keys}) == 1
    assert server.download(edited, "txt").text.startswith("Bewarre ")
    (live,) = (each["id"] for each in server.meetings() if each["title"].startswith("Live"))
    assert server.download(live, "json").json()["text"] == said != ""


def test_a_job_that_keeps_killing_the_server_waits_for_a_person(serve, wav):
    server = serve()
    store = server.service.store
    store.publish(key := store.create("Ried", Options(profile="bbc")), "running")
    store.update(key, attempts=ATTEMPTS)
    (store.folder(key) / "recording").write_bytes(wav.read_bytes())
    half = store.folder(store.create("Half uploaded", Options(profile="bbc")))
    server = serve()
    assert ("the server died" in server.finished(key)["message"], half.exists()) == (True, False)
    assert server.http.post(f"/api/meetings/{key}/retry").status_code == 202
    assert server.finished(key)["state"] == "ready"


def test_a_full_disk_refuses_an_upload_and_keeps_no_part_of_it(server, wav, monkeypatch, tmp_path):
    def copy_half(source, target, size):
        target.write(source.read(100))
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("harkje.server.uploads.shutil.copyfileobj", copy_half)
    refused = server.upload(wav)
    assert (refused.status_code, "No space left" in refused.text, server.meetings()) == (500, True, [])
    assert not list(tmp_path.glob("meetings/*/recording"))


def test_a_stale_edit_is_refused_whole_and_a_repeated_one_is_not(server):
    key = server.add(("", "Goeie jûn allegearre."), ("", "Wy begjinne no."))
    first, second = server.cues(key)
    assert server.edit(key, reworded(first, "Ien")).json() == {"1": 2}
    assert server.edit(key, reworded(first, "Ien")).json() == {"1": 2}
    stale = server.edit(key, reworded(second, "Twa"), reworded(first, "Trije"))
    assert (stale.status_code, stale.json()["conflicts"]) == (409, [reworded(first, "Ien") | {"version": 2}])
    assert server.cues(key)[1] == second
    assert server.edit(key, second | {"cue": None}).is_success
    assert server.edit(key, reworded(second, "Twa")).status_code == 409
    assert "ends before it starts" in server.edit(key, reworded(first, "Ien", end=0)).text
    assert server.download(key, "txt").text == "Ien jûn allegearre.\n"


def test_edited_times_and_markup_reach_the_subtitles_as_text(server):
    key = server.add(("", "Goeie jûn allegearre."))
    server.edit(key, reworded(server.cues(key)[0], "<script>-->&\x00", start=0.25, end=9, speaker="<b>\nJan"))
    vtt = server.download(key, "vtt").text
    assert "00:00:00.250 --> 00:00:09.000\n<v &lt;b&gt; Jan><lang fy>&lt;script&gt;--&gt;&amp; jûn" in vtt
    (cue,) = pysubs2.SSAFile.from_string(server.download(key, "srt").text)
    assert (cue.start, cue.end, cue.plaintext.replace("\u2060", "")) == (250, 9000, "<script>-->& jûn allegearre.")


SPOKEN = ["eh", "it", "is", "trije", "prosint", "artikel", "tweintich", "euro", "maart", "hûs", "twatûzen"]


def spoken_transcript(texts):
    words = tuple(Word(text, place / 2, place / 2 + 0.25, "fy") for place, text in enumerate(texts))
    return Restorer()(Transcript(words, len(texts)))


@given(st.lists(st.sampled_from(SPOKEN), max_size=40))
def test_cues_give_back_the_spoken_words(texts):
    heard = spoken_transcript(["it", *texts, "hûs"])
    assert Corrections(heard).transcript(cues_to_edit(heard, PROFILES["bbc"])) == heard


def test_a_corrected_figure_is_spoken_anew_and_its_filler_stays():
    heard = spoken_transcript(["it", "eh", "is", "trije", "prosint"])
    (cue,) = cues_to_edit(heard, PROFILES["netflix"])
    corrected = Corrections(heard).transcript(
        [EditedCue.model_validate_json(cue.model_dump_json().replace("3%", "4%"))]
    )
    assert (corrected.text, corrected.readable().text) == ("it eh is fjouwer prosint", "It is 4%.")


def test_checked_cues_become_a_corpus_that_a_recipe_reads(server, wav, recognizer, tmp_path):
    key = server.finished(server.upload(wav).json()["id"])["id"]
    assert "no cue with sound has been checked" in server.http.get("/api/corpus.zip").text
    change = reworded(server.cues(key)[-1], "=2", checked=True, speaker="S1")
    words = [word for line in change["cue"]["lines"] for word in line]
    words[-1]["language"] = "fy"
    server.edit(key, change)
    zipfile.ZipFile(io.BytesIO(server.http.get("/api/corpus.zip").content)).extractall(tmp_path)
    settings = CorpusSettings(name="c", format="tsv", path="corrections", splits=["train"])
    corpus = load_corpus(settings, [tmp_path / "corrections"])
    (clip,) = corpus.split("train")
    assert (corpus.errors, corpus.warnings, clip.speaker) == ([], [], f"{key}-S1")
    assert [span.language for span in clip.spans] == ["nl", "fy"]
    said = [word["text"].lower().strip(".,?") for word in words[1:]]
    assert clip.text.split()[-len(said) - 1 :] == ["twee", *said]
    assert recognizer.transcribe(clip.audio).text.split()[1:] == said


def test_deleting_leaves_no_trace_also_during_a_job(server, wav, gated, tmp_path, until):
    key = server.add(("Geheimskriuwer", "Dit is in besletten gearkomste."), title="Fertroulik")
    server.edit(key, reworded(server.cues(key)[0], "Ferbettering"))
    running = server.upload(wav, title="Fertroulik").json()["id"]
    assert gated.reached.wait(60)
    assert [server.http.delete(f"/api/meetings/{each}").status_code for each in (key, running, key)] == [204, 204, 404]
    server.service.jobs.close()
    left = [path for path in (tmp_path / "meetings").rglob("*") if path.name not in ("lock", "scratch")]
    assert [path.name for path in left] == ["meetings.sqlite"]
    assert not any(secret in left[0].read_bytes() for secret in (b"Geheim", b"besletten", b"Fertroulik", b"Ferbetter"))


def test_meetings_expire(serve, monkeypatch, until):
    monkeypatch.setattr("harkje.server.app.SWEEP", 0.02)
    server = serve(keep_days=30)
    old, young = server.add(("", "Ald.")), server.add(("", "Nij."))
    for key, days in (young, 29.9), (old, 30.1):
        server.service.store.update(key, created=time.time() - days * 24 * 3600)
    until(lambda: not server.service.store.folder(old).exists())
    assert [each["id"] for each in server.meetings()] == [young]


def test_a_folder_that_is_taken_foreign_newer_or_damaged_is_refused(tmp_path):
    store = Store(tmp_path / "data")
    assert (tmp_path / "data").stat().st_mode & 0o077 == 0
    for folder, message in (tmp_path / "data", "another server"), (tmp_path, "holds other files"):
        with pytest.raises(HarkjeError, match=message):
            Store(folder)
    store.close()
    for name in "newer", "damaged":
        (tmp_path / name).mkdir()
    sqlite3.connect(tmp_path / "newer/meetings.sqlite").execute("PRAGMA user_version = 2")
    (tmp_path / "damaged/meetings.sqlite").write_text("gjin databank " * 20)
    for name, message in ("newer", "has format 2"), ("damaged", "is damaged"):
        with pytest.raises(HarkjeError, match=message):
            Store(tmp_path / name)

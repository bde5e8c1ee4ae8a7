"""OpenAI's endpoint, through their own client, whose types are the specification."""

import threading

import httpx2
import numpy as np
import openai
import pytest
from openai.types.audio import Transcription, TranscriptionDiarized, TranscriptionVerbose

from harkje import Recognizer
from harkje.audio.media import SAMPLE_RATE, write_wav
from harkje.server.replies import _letters
from harkje.server.transcriptions import prompt_terms
from harkje.speakers.diarizer import Diarizer
from harkje.speakers.timeline import Turn
from harkje.subtitles.formats import render


def test_each_format_has_what_python_gives(server, wav, heard):
    client, text = server.openai(), heard.readable().text

    def raw(**options):
        return client.audio.transcriptions.with_raw_response.create(file=wav, model="whisper-1", **options).text

    plain = Transcription.model_validate_json(raw(language="nl", temperature=0.2), strict=True)
    assert (plain.text, [each.code for each in plain.languages]) == (text, ["fy", "nl"])
    for kind, expected in ("text", f"{text}\n".encode()), ("srt", render(heard, "srt")), ("vtt", render(heard, "vtt")):
        assert client.audio.transcriptions.create(file=wav, model="x", response_format=kind) == expected.decode()

    verbose = TranscriptionVerbose.model_validate_json(raw(response_format="verbose_json"), strict=True)
    assert (" ".join(each.text for each in verbose.segments), verbose.words) == (text, None)
    assert len(verbose.segments) > 1
    assert verbose.duration == heard.duration
    timed = TranscriptionVerbose.model_validate_json(
        raw(response_format="verbose_json", timestamp_granularities=["word"])
    )
    assert [(each.word, each.start) for each in timed.words] == [(w.text, w.start) for w in heard.readable().words]

    *deltas, done = client.audio.transcriptions.create(file=wav, model="x", stream=True)
    assert "".join(event.delta for event in deltas) == done.text == text
    assert [each.id for each in client.models.list()] == ["harkje"]
    assert server.meetings() == []


def test_speakers_get_letters(serve, model, wav, heard, monkeypatch):
    middle = heard.duration / 2
    monkeypatch.setattr("harkje.speakers.diarizer.load_embedder", lambda name: lambda clips: np.ones(9))
    monkeypatch.setattr(Diarizer, "turns", lambda *_: [Turn(0, middle, "S1"), Turn(middle, 2 * middle, "S2")])
    client = serve(Recognizer(model, fast=True)).openai().audio.transcriptions.with_raw_response
    reply = client.create(file=wav, model="x", response_format="diarized_json", chunking_strategy="auto")
    segments = TranscriptionDiarized.model_validate_json(reply.text, strict=True).segments
    assert [each.speaker for each in segments] == ["A" if each.start < middle else "B" for each in segments]
    assert (segments[-1].speaker, _letters(25), _letters(26), _letters(52)) == ("B", "Z", "AA", "BA")


@pytest.mark.parametrize("field", ["keywords", "prompt"])
def test_a_term_holds_for_its_own_request_only(server, wav, heard, field):
    create, word = server.openai().audio.transcriptions.create, max(heard.text.split(), key=len)
    term = word.upper()
    assert term in create(file=wav, model="x", **{field: [term] if field == "keywords" else f"Sneek, {term}"}).text
    assert term not in create(file=wav, model="x").text


def test_a_prompt_gives_its_names():
    prompt = "Dit is de raad van De Fryske Marren met wethouder Jansma. Wmo, sociaal domein\nD66"
    assert list(prompt_terms(prompt)) == ["De Fryske Marren", "Jansma", "Wmo", "sociaal domein", "D66"]


def test_a_mistake_is_named_without_a_path_of_the_server(server, wav, tmp_path):
    create = server.openai().audio.transcriptions.create
    for options, message in [
        ({"file": ("../leech.mp3", b"")}, "leech.mp3: the file is empty"),
        ({"file": ("notulen.wav", b"gjin lud" * 50)}, "notulen.wav: this is not audio"),
        ({"file": ("half.wav", wav.read_bytes()[:50_000])}, "half.wav: the file is cut off"),
        ({"file": wav, "response_format": "xml"}, "there is no such response_format"),
        ({"file": wav, "keywords": ["x" * 201]}, "give at most"),
        ({"file": wav, "known_speaker_references": ["data:,"]}, "known_speaker_references is not supported"),
    ]:
        with pytest.raises(openai.BadRequestError) as refusal:
            create(model="x", **options)
        assert refusal.value.body["message"].startswith(message)
    for by_name in {"data": {"file": str(wav)}}, {"json": {"file": f"{server.url}/api/server"}}:
        assert "there is no recording" in server.http.post("/v1/audio/transcriptions", **by_name).text


def test_silence_has_no_words(server, speech, tmp_path):
    write_wav(tmp_path / "stil.wav", 0 * speech[:SAMPLE_RATE])
    create = server.openai().audio.transcriptions.create
    reply = create(file=tmp_path / "stil.wav", model="x", response_format="verbose_json")
    assert (reply.text, reply.segments) == ("", [])


def test_a_full_queue_refuses_and_a_client_that_leaves_frees_its_place(serve, wav, gated, until):
    server = serve(max_queue=1)
    create, outcomes = server.openai().audio.transcriptions.create, []

    def impatient():
        with pytest.raises(httpx2.TimeoutException):
            server.http.post("/v1/audio/transcriptions", files={"file": wav.read_bytes()}, timeout=1.5)
        outcomes.append("left")

    (thread := threading.Thread(target=impatient)).start()
    until(lambda: server.service.requests.taken)
    with pytest.raises(openai.RateLimitError):
        create(file=wav, model="x")
    thread.join()
    until(lambda: not server.service.requests.taken)  # while the gate is still shut
    assert outcomes == ["left"]

"""The Vosk websocket, the rooms and `harkje live`."""

import http.server
import json
import os
import shutil
import signal
import ssl
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from socket import create_server
from types import SimpleNamespace
from urllib.parse import quote

import numpy as np
import pytest
from scipy.signal import resample_poly
from websockets.exceptions import ConnectionClosed

from harkje import HarkjeError
from harkje.audio.media import read
from harkje.live.listener import Listener
from harkje.live.sources import Source
from harkje.scoring.errors import count_errors
from harkje.subtitles.formats import read_transcript


@pytest.fixture(autouse=True)
def steady(monkeypatch, recognizer):
    """A busy test machine must not lengthen the steps, and the model is loaded once."""
    monkeypatch.setattr("harkje.live.listener.MAX_STRIDE", 1)
    monkeypatch.setattr("harkje.recognizer.Recognizer", lambda *_, **__: recognizer)


@pytest.fixture(scope="module")
def said(recognizer, wav):
    listener = Listener(recognizer.system, keep_up=False)
    return " ".join(word.text for word in listener.feed(read(wav)) + listener.finish())


def converse(server, samples, size=3200, path="/ws", **config):
    with server.socket(path) as socket:
        socket.send(json.dumps({"config": config}))
        replies = server.speak(socket, samples, size)
        socket.send('{"eof" : 1}')
        return replies + [json.loads(message) for message in socket]


def text_in(replies):
    return " ".join(reply["text"] for reply in replies if reply.get("text"))


def closing(socket):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            socket.recv(60)
    return closed.value.rcvd.code, closed.value.rcvd.reason


def test_each_frame_gets_one_reply_and_the_words_are_kept(server, speech, said):
    replies = converse(server, speech, model="/no/such/model")
    assert len(replies) == -(-2 * len(speech) // 3200) + 1
    assert {tuple(reply) for reply in replies} == {("partial",), ("result", "text")}
    assert any(reply.get("partial") for reply in replies)
    words = [word for reply in replies for word in reply.get("result", ())]
    assert text_in(replies) == " ".join(word["word"] for word in words) == said
    assert all(0 <= word["conf"] <= 1 and word["start"] < word["end"] for word in words)
    (meeting,) = server.meetings()
    assert (meeting["state"], meeting["media"]) == ("ready", [])
    assert server.download(meeting["id"], "json").json()["text"] == said


def test_streams_at_once_each_get_their_own_words(serve, speech, said):
    server = serve(record_live=True)
    with ThreadPoolExecutor() as pool:
        odd, fast, silent = (
            pool.submit(converse, server, speech, 4999),
            pool.submit(converse, server, resample_poly(speech, 3, 1).clip(-1, 1), 9600, sample_rate=48000.0),
            pool.submit(converse, server, 0 * speech),
        )
    assert (text_in(odd.result()), silent.result()[-1]) == (said, {"result": [], "text": ""})
    assert count_errors(said.split(), text_in(fast.result()).split()).wer <= 15
    assert [meeting["media"] for meeting in server.meetings()] == [["sound"], ["sound"]]


def test_eight_conformer_streams_each_get_the_words_that_they_get_alone(serve, conformer, speech):
    server, sounds = serve(SimpleNamespace(system=conformer)), [speech[:24_000], speech[-24_000:]]
    alone = [converse(server, sound, 9600) for sound in sounds]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(partial(converse, server, size=9600), sounds * 4)) == alone * 4
    assert "" != text_in(alone[0]) != text_in(alone[1])


def test_refusals_are_the_reason_for_closing(serve, speech, monkeypatch, until):
    server = serve(max_streams=2, max_hours=1 / 3600)
    for message, reason in [
        ('{"config": {"sample_rate": 1}}', "the sample rate must be"),
        ("[" * 100_000, "a text frame must be"),
        (bytes(40_000), "hours at most"),
    ]:
        with server.socket() as socket:
            socket.send(message)
            if isinstance(message, bytes):
                socket.send(message)
            assert reason in closing(socket)[1]
    with server.socket("/ws?room=seal") as first:
        first.send('{"reset": 1}')
        assert json.loads(first.recv(60))["text"] == ""
        with server.socket("/ws?room=seal") as second:
            assert "this room has a stream already" in closing(second)[1]
        monkeypatch.setattr("harkje.server.sockets.IDLE", 0.5)
        with server.socket() as idle, server.socket() as third:
            assert closing(third)[0] == 1013
            assert "nothing came" in closing(idle)[1]


def test_a_room_shows_its_own_stream_only(server, speech, said):
    with server.socket("/ws/captions?room=seal") as viewer, server.socket("/ws/captions") as other:
        assert json.loads(viewer.recv(60)) == json.loads(other.recv(60)) == {"live": False, "final": [], "partial": ""}
        converse(server, speech, path="/ws?room=seal")
        messages = [json.loads(viewer.recv(60))]
        while messages[-1]["live"]:
            messages.append(json.loads(viewer.recv(60)))
        with pytest.raises(TimeoutError):
            other.recv(0)
    text = "".join(piece["text"] for message in messages for piece in message["final"])
    assert (text[0].isupper(), text.strip()[-1] in ".?") == (True, True)
    assert [word.strip(".,?") for word in text.lower().split()] == said.split()


def test_the_server_follows_a_source(serve, wav, said, until):
    server = serve(source=Source(str(wav), 0.01))
    meeting = server.finished(until(server.meetings)[0]["id"])
    assert server.download(meeting["id"], "json").json()["text"] == said


def test_a_growing_file_is_followed_and_nothing_is_overwritten(harkje, wav, said, tmp_path):
    data, growing = wav.read_bytes(), tmp_path / "ried.wav"
    growing.write_bytes(data[:40] + bytes(4) + data[44:60_000])  # as a recorder leaves its header
    (tmp_path / "ried.txt").write_text("earder")

    def record():
        for start in range(60_000, len(data), 60_000):
            time.sleep(0.05)
            with growing.open("ab") as file:
                file.write(data[start : start + 60_000])

    threading.Thread(target=record).start()
    outcome = harkje("live", growing, "--model", "m", "-o", tmp_path, "--wait", 1)
    assert [word.strip(".,?") for word in outcome.out.lower().split()] == said.split()
    assert (read_transcript(tmp_path / "ried-2.json").text, (tmp_path / "ried.txt").read_text()) == (said, "earder")
    assert not list(tmp_path.glob("*.ctm"))


def test_a_pipe_is_heard_while_it_is_open_and_a_signal_saves_it(harkje, wav, said, tmp_path, until):
    os.mkfifo(pipe := tmp_path / "pipe")
    journal, done = tmp_path / "live.unfinished.ctm", threading.Event()

    def send():
        with pipe.open("wb", buffering=0) as file:
            file.write(wav.read_bytes()[44:] + bytes(5 * 32_000))
            try:
                until(lambda: journal.exists() and len(journal.read_text().splitlines()) == len(said.split()))
            finally:
                os.kill(os.getpid(), signal.SIGTERM)
            done.wait()

    threading.Thread(target=send, daemon=True).start()
    outcome = harkje("live", pipe, "--raw", 16000, "--model", "m", "-o", tmp_path, "--json")
    done.set()
    assert " ".join(json.loads(line)["text"] for line in outcome.out.splitlines()) == said
    assert (outcome.status, read_transcript(tmp_path / "live.json").text) == (0, said)


@contextmanager
def serving_files(folder, context=None):
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as web:
        if context:
            web.socket = context.wrap_socket(web.socket, server_side=True)
        threading.Thread(target=web.serve_forever, args=(0.01,)).start()
        try:
            yield web.server_port
        finally:
            web.shutdown()


def test_an_address_is_read_and_its_password_is_not_shown(harkje, wav, tmp_path):
    (tmp_path / "ried.wav").write_bytes(wav.read_bytes())
    (tmp_path / "list.m3u8").write_text(
        f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\nfile:{tmp_path}/ried.wav\n#EXT-X-ENDLIST\n"
    )
    with serving_files(tmp_path) as port:
        address = f"http://griffier:geheim@127.0.0.1:{port}"
        heard = np.concatenate(list(Source(f"{address}/ried.wav", 10).follow(threading.Event())))
        outcomes = [
            harkje("live", f"{address}/{name}", "--model", "m", "-o", tmp_path) for name in ("none", "list.m3u8")
        ]
    np.testing.assert_array_equal(heard, read(wav))
    for outcome in outcomes:
        assert (outcome.status, "no sound can be read" in outcome.err, "geheim" in outcome.err) == (2, True, False)


def test_a_stream_that_falls_silent_has_ended_and_one_that_is_left_is_closed():
    with create_server(("127.0.0.1", 0)) as encoder, ThreadPoolExecutor() as pool:
        address, second = f"tcp://127.0.0.1:{encoder.getsockname()[1]}", bytes(32_000)
        heard = pool.submit(list, Source(address, 0.3, 16000).follow(threading.Event()))
        with encoder.accept()[0] as connection:
            connection.sendall(second)
            assert sum(map(len, heard.result(60))) == pytest.approx(16000, abs=2048)

        pieces = Source(address, 60, 16000).follow(threading.Event())
        first = pool.submit(next, pieces)
        with encoder.accept()[0] as connection, pytest.raises(ConnectionError):
            connection.settimeout(30)
            connection.sendall(second)
            first.result(60)
            pieces.close()
            while True:
                connection.sendall(second)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_stream_over_https_needs_a_certificate_that_is_trusted(wav, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate, key)
    with serving_files(wav.parent, context) as port:
        source = Source(f"https://localhost:{port}/{quote(wav.name)}", 10)
        with pytest.raises(HarkjeError, match="SSL_CERT_FILE"):
            next(source.follow(threading.Event()))
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert len(next(source.follow(threading.Event())))


@pytest.mark.parametrize(
    ("content", "message"), [(None, "No such file"), (b"", "no sound"), (b"tekst" * 99, "no sound")]
)
def test_a_bad_source_is_named(harkje, tmp_path, content, message):
    if content is not None:
        (tmp_path / "boarne").write_bytes(content)
    outcome = harkje("live", tmp_path / "boarne", "--model", "m", "-o", tmp_path / "out", "--wait", 0.01)
    assert (outcome.status, message in outcome.err, list(tmp_path.glob("out/*"))) == (2, True, [])

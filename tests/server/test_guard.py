"""What the server refuses."""

import io
import shutil
import socket

import httpx2
import openai
import pytest
import soundfile
from websockets.exceptions import InvalidStatus

TOKEN = "0123456789abcdef"


def test_other_sites_names_and_proxies_are_refused(server, wav):
    for headers in (
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "elsewhere.example"},
        {"Host": "localhost.elsewhere.example:8000"},
        {"X-Forwarded-For": "192.0.2.1"},
    ):
        assert server.http.post("/api/meetings", files={"file": b"x"}, headers=headers).status_code == 403
    for headers in {"Origin": server.url, "Sec-Fetch-Site": "same-origin"}, {"Host": "[::1]:80"}, {"Host": "localhost"}:
        assert server.http.get("/api/meetings", headers=headers).json() == []
    for path in "/ws", "/ws/captions":
        with pytest.raises(InvalidStatus, match="403"), server.socket(path, origin="https://elsewhere.example"):
            pass
    linked = server.http.get("/captions", headers={"Sec-Fetch-Site": "cross-site"})
    assert "frame-ancestors 'none'" in linked.raise_for_status().headers["content-security-policy"]


def test_every_route_but_the_pages_needs_the_token(serve, wav):
    from harkje.server import meetings, transcriptions

    server = serve(token=TOKEN)
    with httpx2.Client(base_url=server.url, trust_env=False) as stranger:
        for route in (*meetings.router.routes, *transcriptions.router.routes):
            assert stranger.request(min(route.methods), route.path).status_code == 401
        assert stranger.get(f"/api/meetings?token={TOKEN}").status_code == 401
        assert stranger.get("/pages/..%2Fstore.py").status_code == 404
        assert stranger.post("/api/session", headers={"Authorization": b"Bearer \xe9"}).status_code == 401
        signed_in = stranger.post("/api/session", headers={"Authorization": f"Bearer {TOKEN}"})
        assert TOKEN not in signed_in.headers["set-cookie"] + stranger.get("/api/server").raise_for_status().text
    with pytest.raises(openai.AuthenticationError):
        server.openai("wrong").models.list()
    assert server.openai(TOKEN).audio.transcriptions.create(file=wav, model="x").text
    with pytest.raises(InvalidStatus, match="401"), server.socket("/ws?token=wrong"):
        pass
    with server.socket(f"/ws?token={TOKEN}") as live:
        live.send(b"\0\0")
        assert "partial" in live.recv(60)


def test_a_large_upload_is_refused_before_it_is_sent(serve):
    server = serve(max_upload=0.1)
    with socket.create_connection(("127.0.0.1", httpx2.URL(server.url).port)) as connection:
        connection.sendall(b"POST /api/meetings HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100001\r\n\r\n")
        assert connection.recv(100).startswith(b"HTTP/1.1 413")
    head = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
    unannounced = iter([head, bytes(100_001)])
    kind = {"Content-Type": "multipart/form-data; boundary=b"}
    assert "0.1 MB at most" in server.http.post("/api/meetings", content=unannounced, headers=kind).text


def test_a_long_recording_is_refused_whatever_it_states(serve, wav, speech, tmp_path):
    server = serve(max_hours=3 / 3600)
    soundfile.write(flac := io.BytesIO(), speech, 16000, format="FLAC")
    understated = bytearray(flac.getvalue())
    understated[22:26] = (16000).to_bytes(4)  # the number of samples, in STREAMINFO
    (tmp_path / "koart.flac").write_bytes(understated)
    for path, status in (wav, 413), (tmp_path / "koart.flac", 400):
        assert server.http.post("/v1/audio/transcriptions", files={"file": path.read_bytes()}).status_code == status
    assert (server.upload(wav).status_code, server.meetings()) == (413, [])
    assert "is longer than" in server.finished(server.upload(tmp_path / "koart.flac").json()["id"])["message"]


def test_a_playlist_opens_no_other_file_or_address(server, wav, tmp_path):
    shutil.copy(wav, secret := tmp_path / "geheim.wav")
    with socket.create_server(("127.0.0.1", 0)) as bait:
        hls = "#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{}\n#EXT-X-ENDLIST\n"
        for name, text in [
            ("a.m3u8", hls.format(secret)),
            ("b.m3u8", hls.format(f"http://127.0.0.1:{bait.getsockname()[1]}/a.wav")),
            ("c.wav", "ffconcat version 1.0\nfile geheim.wav\n"),
            ("d.ffconcat", f"ffconcat version 1.0\nfile {secret}\n"),
        ]:
            for path in "/v1/audio/transcriptions", "/api/meetings":
                assert server.http.post(path, files={"file": (name, text.encode())}).status_code == 400
        bait.setblocking(False)
        with pytest.raises(BlockingIOError):
            bait.accept()


def test_a_recording_is_never_served_as_a_page(server, wav):
    accepted = server.http.post("/api/meetings", files={"file": ("../../side.html", wav.read_bytes())}).json()
    server.finished(accepted["id"])
    served = server.http.get(f"/api/meetings/{accepted['id']}/media/recording")
    assert (accepted["title"], served.headers["content-type"]) == ("side", "application/octet-stream")


def test_the_command_refuses_before_it_loads_a_model(harkje, tmp_path, monkeypatch):
    monkeypatch.delenv("HARKJE_TOKEN", raising=False)
    (tmp_path / "short").write_text("geheim\n")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for options, message in [
            (["--host", "0.0.0.0"], "a token is needed"),
            (["--host", ""], "a token is needed"),
            (["--token-file", tmp_path / "short"], "16 or more"),
            (["--certificate", tmp_path / "short"], "no usable certificate"),
            (["--port", taken.getsockname()[1]], "cannot listen"),
        ]:
            outcome = harkje("serve", "--model", tmp_path / "none", *options)
            assert (outcome.status, message in outcome.err) == (2, True)

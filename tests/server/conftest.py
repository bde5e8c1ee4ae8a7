"""Servers on loopback with the mini model, and the clients that call them."""

import json
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from types import SimpleNamespace

import httpx2
import numpy as np
import openai
import pytest
import torch
from websockets.sync.client import connect

from harkje import Recognizer
from harkje.acoustic.model import TrainedModel
from harkje.acoustic.network import Network, Shape
from harkje.acoustic.settings import NetworkSettings
from harkje.audio.media import SAMPLE_RATE, read, write_wav
from harkje.corpora.manifests import read_manifest
from harkje.server.app import make_server
from harkje.server.cues import cues_to_edit
from harkje.server.service import Service
from harkje.server.settings import ServerSettings
from harkje.server.store import Options, Store
from harkje.subtitles.profiles import PROFILES
from harkje.transcript import Transcript, Word


def pytest_itemcollected(item):
    if "mini_work" in item.fixturenames:
        item.add_marker(pytest.mark.xdist_group("mini"))


@pytest.fixture(scope="session")
def model(mini_work):
    return mini_work / "model"


@pytest.fixture(scope="session")
def recognizer(model):
    return Recognizer(model, fast=True)


@pytest.fixture(scope="session")
def conformer(recognizer, tmp_path_factory):
    """A system whose conformer has random weights, and so hears many words."""
    torch.manual_seed(0)
    sizes = NetworkSettings(kind="conformer", width=16, layers=3, look_ahead=0.4)
    network = Network(Shape(network=sizes, inputs=80, input_shift=0.01), recognizer.system.acoustic.units)
    network.module.last.weight.data *= 15
    network.save(folder := tmp_path_factory.mktemp("conformer"))
    return replace(recognizer.system, acoustic=TrainedModel(folder))


@pytest.fixture(scope="session")
def speech(mini_work):
    """A Frisian and a Dutch sentence, with a pause that ends a stretch of speech between them."""
    clips = read_manifest(mini_work / "data/test.jsonl")
    first, second = (next(read(clip.audio) for clip in clips if clip.language == code) for code in ("fy", "nl"))
    return np.concatenate([first, np.zeros(2 * SAMPLE_RATE, np.float32), second])


@pytest.fixture(scope="session")
def wav(speech, tmp_path_factory):
    write_wav(path := tmp_path_factory.mktemp("sound") / "Ried Súdwest 2.wav", speech)
    return path


@pytest.fixture(scope="session")
def heard(recognizer, wav):
    transcript = recognizer.transcribe(wav)
    assert len(transcript.words) > 10
    return transcript


@pytest.fixture(scope="session")
def until():
    def wait(condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return result

    return wait


@dataclass
class Client:
    url: str
    until: object
    token: str = ""
    service: Service = None
    process: subprocess.Popen = None

    def __post_init__(self):
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        self.http = httpx2.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False, verify=False)

    def openai(self, key="any"):
        http = httpx2.Client(trust_env=False, verify=False)
        return openai.OpenAI(base_url=f"{self.url}/v1", api_key=key, max_retries=0, http_client=http)

    def socket(self, path="/ws", **options):
        return connect(self.url.replace("http", "ws") + path, proxy=None, **options)

    def upload(self, path, *documents, **fields):
        files = [("file", (path.name, path.read_bytes())), *(("agenda", each) for each in documents)]
        return self.http.post("/api/meetings", files=files, data=fields)

    def meetings(self):
        return self.http.get("/api/meetings").json()

    def finished(self, key):
        def meeting():
            found = self.http.get(f"/api/meetings/{key}").json()
            return found["state"] in ("ready", "failed") and found

        return self.until(meeting)

    def cues(self, key):
        return self.http.get(f"/api/meetings/{key}/cues").json()

    def edit(self, key, *changes):
        return self.http.patch(f"/api/meetings/{key}/cues", json=changes)

    def download(self, key, kind):
        return self.http.get(f"/api/meetings/{key}/transcript.{kind}").raise_for_status()

    def speak(self, socket, samples, size=3200):
        """Send 16-bit samples as Vosk's own client does, and return the reply to each frame."""
        data, replies = np.round(samples * 32767).astype("<i2").tobytes(), []
        for start in range(0, len(data), size):
            socket.send(data[start : start + size])
            replies.append(json.loads(socket.recv(60)))
        return replies

    def add(self, *sentences, title="Ried", sound=None):
        """A finished meeting. A word is `text`, `text|language` or `text|language|confidence`."""
        store, words = self.service.store, []
        for number, (speaker, sentence) in enumerate(sentences):
            for place, token in enumerate(sentence.split()):
                text, language, confidence = [*token.split("|"), None, None][:3]
                start = 1 + 5 * number + 0.4 * place
                spoken = text.lower().strip(".,")
                words.append(Word(spoken, start, start + 0.35, language or "fy", float(confidence or 1), speaker, text))
        transcript = Transcript(tuple(words), 1 + 5 * len(sentences))
        store.publish(key := store.create(title, Options(profile="netflix", file="ried.wav")), "running")
        if sound:
            shutil.copy(sound, store.folder(key) / "recording")
        store.finish(key, transcript, cues_to_edit(transcript, PROFILES["netflix"]))
        return key


@pytest.fixture
def serve(recognizer, tmp_path, until):
    """Start a server in this process."""

    @contextmanager
    def running(recognizer, source, settings):
        service = Service(recognizer, Store(settings.data), settings)
        server = make_server(service, source, log_config=None)
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            (thread := threading.Thread(target=server.run, args=([listener],))).start()
            client = Client(f"http://127.0.0.1:{listener.getsockname()[1]}", until, settings.token, service)
            try:
                until(lambda: server.started)
                yield client
            finally:
                client.http.close()
                server.should_exit = True
                thread.join()

    def start(recognizer=recognizer, source=None, **settings):
        stack.close()  # a second call is a restart
        return stack.enter_context(running(recognizer, source, ServerSettings(tmp_path / "meetings", **settings)))

    with ExitStack() as stack:
        yield start


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def spawn(model, tmp_path, until):
    """Start `harkje serve` as a process of its own."""
    processes = []

    def start(*options):
        command = [sys.executable, "-m", "harkje", "serve", "--model", model, "--fast", "--port", "0", *options]
        processes.append(process := subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True))
        line = next(line for line in process.stderr if line.startswith("listening on"))
        return Client(line.split()[2].rstrip(";"), until, process=process)

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def gated(recognizer, monkeypatch):
    """Transcriptions stop after their first window until `open` is set."""
    gate, transcribe = SimpleNamespace(reached=threading.Event(), open=threading.Event()), Recognizer.transcribe

    def held(self, path, on_progress):
        def wait(seconds):
            on_progress(seconds)
            gate.reached.set()
            while not gate.open.wait(0.01):
                on_progress(seconds)

        return transcribe(self, path, wait)

    monkeypatch.setattr(Recognizer, "transcribe", held)
    yield gate
    gate.open.set()

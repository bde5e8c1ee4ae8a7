"""Where live sound comes from: a stream's address, a pipe, a file that is still being written, or bare samples."""

import io
import re
import ssl
import stat
import sys
import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from itertools import takewhile
from pathlib import Path
from queue import Empty, Queue
from threading import Event, Thread

import av
import numpy as np

from harkje.audio.media import SAMPLE_RATE, Samples, live_samples, new_resampler
from harkje.errors import HarkjeError

RATES = range(8000, 192_001)
POLL = 0.05  # seconds
_BACKLOG = 2000  # pieces; a minute or more
_NETWORK = "http,https,tls,tcp,udp,rtp,rtsp,rtmp,rtmps,srt,crypto"  # and so a playlist can open no file
# FFmpeg would listen for seconds before it gives anything, and believe the length in a WAV file's header.
_EAGER = {"analyzeduration": "500000", "max_probe_packets": "1", "ignore_length": "1"}
_FOR_ADDRESS = "check that it is sending; for a certificate of your own, name its authority in SSL_CERT_FILE"
_FOR_FILE = "write it as WAV, MP3, Ogg, Matroska or MPEG-TS, or give --raw for bare samples"
_ADDRESS = re.compile(r"(\w+://)(?:[^/]*@)?([^/?]*)")


class Source:
    """`raw_rate` says that it holds bare samples. It has ended when nothing came for `wait` seconds."""

    def __init__(self, place: str, wait: float, raw_rate: int | None = None) -> None:
        self._place, self._wait, self._address = place, wait, _ADDRESS.match(place)
        self._kind = None if raw_rate is None else "s16le"
        self._options = _EAGER | ({} if raw_rate is None else {"sample_rate": str(checked_rate(raw_rate))})
        if self._address:
            self.name = self._address[1] + self._address[2]  # the rest may hold a password or a key
        else:
            self.name = "standard input" if place == "-" else place
        self._is_file = place != "-" and not self._address and stat.S_ISREG(Path(place).stat().st_mode)
        self.can_restart = place != "-" and not self._is_file

    def follow(self, stop: Event) -> Generator[Samples, None, None]:
        """Yield the sound until it ends or `stop` is set. A thread reads it, since a stream waits for nobody."""
        arrived: Queue[Samples | Exception | None] = Queue(_BACKLOG)
        is_over = Event()

        def read() -> None:
            try:
                with closing(self._samples()) as pieces:
                    for samples in takewhile(lambda _: not is_over.is_set(), pieces):
                        arrived.put(samples)
                arrived.put(None)
            except Exception as error:
                arrived.put(error)

        Thread(target=read, daemon=True).start()
        try:
            while not stop.is_set():
                with suppress(Empty):
                    if (item := arrived.get(timeout=POLL)) is None:
                        return
                    if isinstance(item, Exception):
                        raise item
                    yield item
        finally:  # the reader must let go of its port or its pipe, or nobody could listen there again
            is_over.set()
            while not arrived.empty():
                arrived.get()

    def _samples(self) -> Generator[Samples, None, None]:
        has_sounded = False
        try:
            for samples in self._from_address() if self._address else self._from_file():
                has_sounded = True
                yield samples
        except av.FFmpegError as error:
            if not has_sounded:
                remedy = _FOR_ADDRESS if self._address else _FOR_FILE
                raise HarkjeError(f"no sound can be read from this ({error.strerror}); {remedy}", self.name) from None
            if not self._address:  # an RTMP or UDP stream has no other way to end
                raise HarkjeError(f"the sound breaks off ({error.strerror}); check its recorder", self.name) from None

    def _from_address(self) -> Iterator[Samples]:
        options = self._options | {"protocol_whitelist": _NETWORK, "tls_verify": "1"}
        if authorities := ssl.get_default_verify_paths().cafile:  # PyAV's own FFmpeg may not find the system's
            options["ca_file"] = authorities
        return live_samples(self._place, self.name, self._kind, options, self._wait)

    def _from_file(self) -> Iterator[Samples]:
        with io.FileIO(sys.stdin.fileno(), closefd=False) if self._place == "-" else io.FileIO(self._place) as file:
            reader = _Tail(file, self._wait if self._is_file else 0)
            yield from live_samples(reader, self.name, self._kind, self._options | {"protocol_whitelist": "none"}, None)


class _Tail:
    """A file that cannot be searched, and that ends only when it has not grown for `wait` seconds."""

    def __init__(self, file: io.FileIO, wait: float) -> None:
        self._file, self._wait = file, wait
        self._grew = time.monotonic()

    def read(self, size: int) -> bytes:
        while not (data := self._file.read(size)) and time.monotonic() < self._grew + self._wait:
            time.sleep(POLL)
        if data:
            self._grew = time.monotonic()
        return data


def checked_rate(rate: object) -> int:
    if not isinstance(rate, int | float) or not RATES[0] <= rate <= RATES[-1]:
        raise HarkjeError(f"the sample rate must be a number from {RATES[0]} to {RATES[-1]}")
    return round(rate)


class Pcm:
    """Turns 16-bit little-endian mono at any rate into samples. A piece may end halfway through a sample."""

    def __init__(self, rate: int) -> None:
        self.rate, self._odd = rate, b""
        self._resampler = new_resampler("mono")

    def __call__(self, data: bytes) -> Samples:
        data = self._odd + data
        self._odd = data[len(data) // 2 * 2 :]
        samples = np.frombuffer(data, "<i2", len(data) // 2) / np.float32(32768)
        if self.rate == SAMPLE_RATE or not len(samples):
            return samples
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.sample_rate = self.rate
        return np.concatenate([samples[:0], *(part.to_ndarray()[0] for part in self._resampler.resample(frame))])

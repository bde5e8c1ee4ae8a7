"""What the operator decides. A client can change none of it."""

from dataclasses import dataclass
from pathlib import Path

from harkje.subtitles.profiles import DEFAULT_PROFILE


@dataclass(frozen=True)
class ServerSettings:
    data: Path = Path("harkje-meetings")
    token: str = ""
    profile: str = DEFAULT_PROFILE
    max_upload: float = 8000  # megabytes in one request
    max_hours: float = 12  # of one recording or live stream
    max_queue: int = 16  # meetings that wait or run; and as many requests for a transcription
    max_streams: int = 32
    keep_days: float | None = None
    record_live: bool = False
    quick: bool = False  # as for `Listener`

"""What all requests share."""

import time

from starlette.requests import HTTPConnection

from harkje.readable.restorer import Restorer
from harkje.recognizer import Recognizer
from harkje.server.capacity import Places, lane
from harkje.server.jobs import Jobs
from harkje.server.journal import conclude
from harkje.server.rooms import Rooms
from harkje.server.settings import ServerSettings
from harkje.server.store import Store

MAX_VIEWERS = 500


class Service:
    def __init__(self, recognizer: Recognizer, store: Store, settings: ServerSettings) -> None:
        self.recognizer, self.store, self.settings = recognizer, store, settings
        for meeting in store.meetings("live"):  # the server died during these
            conclude(store, meeting.id, recognizer.system.restorer if recognizer.system else Restorer())
        self.jobs = Jobs(store, recognizer, settings.max_hours)
        self.lane = lane()  # a short file does not wait for a meeting
        # The conformer's many small steps run faster in turn than in threads that fight for Python's lock.
        self.conformer_lane = lane()
        self.rooms = Rooms()
        self.requests = Places(settings.max_queue, "requests for a transcription")
        self.uploads = Places(settings.max_queue, "meetings")
        self.streams = Places(settings.max_streams, "live streams")
        self.viewers = Places(MAX_VIEWERS, "caption pages")

    def delete(self, key: str) -> None:
        self.jobs.cancel(key)
        self.store.delete(key)

    def delete_expired(self) -> None:
        if days := self.settings.keep_days:
            for meeting in self.store.meetings("waiting", "running", "ready", "failed"):
                if meeting.created < time.time() - days * 24 * 3600:
                    self.delete(meeting.id)

    def close(self) -> None:
        self.jobs.close()
        self.lane.shutdown()
        self.conformer_lane.shutdown()
        self.store.close()


def service_of(connection: HTTPConnection) -> Service:
    return connection.app.state.service

import logging
from dataclasses import dataclass

import pytest
from hypothesis import settings

from harkje.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def harkje(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        logging.getLogger("harkje").handlers.clear()  # they write to a stream that closes with this test
        return Outcome(status, *capsys.readouterr())

    return run

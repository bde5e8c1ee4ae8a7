"""Numba's `njit`, with a notice for the user when it has to compile."""

import logging
from functools import cache
from typing import Any

import numba
from numba.core import event

njit: Any = numba.njit  # its stubs lack the option `_nrt`


@cache
def _announce() -> None:
    logging.getLogger("harkje").info("compiling inner loops; this can take a minute, and is needed only once")


class _Notice(event.Listener):
    def on_start(self, _: event.Event) -> None:
        _announce()

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())

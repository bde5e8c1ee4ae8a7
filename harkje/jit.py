"""Numba's `njit`, with a notice for the user when it has to compile."""

import logging
from functools import cache
from typing import Any

import numba
from numba.core import event

from harkje.errors import HarkjeError


def njit(**options: Any) -> Any:
    def compiled(function: Any) -> Any:
        try:
            return numba.njit(**options)(function)
        except RuntimeError as error:
            raise HarkjeError(
                "there is no folder in which to keep compiled code; set NUMBA_CACHE_DIR to one that you may write in"
            ) from error

    return compiled


@cache
def _announce() -> None:
    logging.getLogger("harkje").info("compiling inner loops; this can take a minute, and is needed only once")


class _Notice(event.Listener):
    def on_start(self, _: event.Event) -> None:
        _announce()

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())

"""Progress bars: on standard error, on a terminal only, and only for work that takes a while."""

from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(items: Iterable[Any] | None, label: str, **options: Any) -> tqdm:
    return tqdm(items, desc=label, disable=None, delay=1, leave=False, **options)

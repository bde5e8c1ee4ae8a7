"""Arrays on disk, mapped into memory. Compiled code checks neither types nor bounds, so their readers must."""

from pathlib import Path
from tokenize import TokenError

import numpy as np
from numpy.typing import DTypeLike

from harkje.errors import HarkjeError


def read_array(path: Path, dtype: DTypeLike) -> np.ndarray:
    """An array of one dimension and of this type, with no NaN in it."""
    try:
        array = np.asarray(np.load(path, mmap_mode="r"))
    except (ValueError, EOFError, TokenError):
        raise damaged(path) from None
    if array.dtype != dtype or array.ndim != 1:
        raise damaged(path)
    fields = [array[name] for name in array.dtype.names] if array.dtype.names else [array]
    if any(values.dtype.kind == "f" and np.isnan(values.max(initial=0)) for values in fields):
        raise damaged(path)
    return array


def damaged(path: Path) -> HarkjeError:
    return HarkjeError("this file is damaged, or does not belong with those beside it; copy the folder again", path)

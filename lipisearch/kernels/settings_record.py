"""The settings as kernels take them."""

from functools import lru_cache

import numpy as np

from lipisearch.kernels.compiler import Array
from lipisearch.settings import Settings

_RECORD = np.dtype([(name, type(x)) for name, x in Settings._field_defaults.items()], align=True)


@lru_cache(64)
def record_of(settings: Settings) -> Array:
    """An array of one record with the same fields, so a kernel starts with `settings = record[0]`.

    Given the tuple itself, Numba would check the name and type of every field at every call.
    """
    return np.array([tuple(settings)], _RECORD)

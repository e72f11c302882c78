"""What every Numba kernel shares: the decorator and the names of array types."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Words = NDArray[np.unsignedinteger[Any]]

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile on first use and cache on disk. No fastmath, so results repeat on any machine."""
    return cast(_Function, numba.njit(cache=True, nogil=True)(function))

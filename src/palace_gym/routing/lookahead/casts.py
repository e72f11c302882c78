"""Casts for kernels. To a type checker their results are plain numbers."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

unsigned = cast(Callable[[Any], int], np.uint32)  # as an index, it spares Numba its test for a negative one
wide = cast(Callable[[Any], int], np.int64)  # `int` would leave a narrow or unsigned number as it is

"""Arrays as text that the page unpacks."""

import base64
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray


def packed(**arrays: NDArray[Any]) -> dict[str, tuple[str, str]]:
    """Each as the name of a JavaScript array type, and its bytes deflated and in base 64."""
    packed = {}
    for name, array in arrays.items():
        kind = "Float32"
        layout = "<f4"
        if array.dtype.kind != "f":
            reach = max(int(array.max(initial=0)), -int(array.min(initial=0)))
            size = next(size for size in (1, 2, 4) if reach < 2 ** (8 * size - 1))
            kind = f"Int{8 * size}"
            layout = f"<i{size}"
        content = zlib.compress(np.ascontiguousarray(array, layout).tobytes())
        packed[name] = (f"{kind}Array", base64.b64encode(content).decode())
    return packed

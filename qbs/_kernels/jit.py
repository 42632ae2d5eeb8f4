"""The two ways in which qbs compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])
# Keeps numba from compiling a callee again for a literal argument, and types the result as an int.
as_int = cast(Callable[[Any], int], np.int64)

# Division needs no check for zero, and a product may fuse with a sum.
_OPTIONS = {"error_model": "numpy", "fastmath": {"contract"}}


def kernel(function: Function) -> Function:
    """Compile a function, cache it on disk and let it run beside other threads."""
    return numba.njit(cache=True, nogil=True, **_OPTIONS)(function)


def inline(function: Function) -> Function:
    """Compile a helper into the kernels that call it."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)

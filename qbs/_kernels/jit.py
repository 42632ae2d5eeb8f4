"""The two ways in which qbs compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function, cache it on disk and let it run beside other threads."""
    return numba.njit(cache=True, nogil=True, error_model="numpy")(function)


def inline(function: Function) -> Function:
    """Compile a helper into the kernels that call it."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, error_model="numpy")(function)

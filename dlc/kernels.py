"""The decorators for numba kernels: cached on disk, and free to run on threads."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])
_njit: Callable[..., Any] = numba.njit  # its stubs lack the options used here

# Kernels allocate nothing: callers pass every array in. That lets numba drop reference
# counting (`_nrt`), which dominates small calls and a good part of the compile time.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    compile = _njit(cache=True, no_cfunc_wrapper=True, **_OPTIONS)
    return cast(Function, compile(function))


def inner(function: Function) -> Function:
    """Compile a function that only kernels call. It is cached as a part of them."""
    compile = _njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)
    return cast(Function, compile(function))

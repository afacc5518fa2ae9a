"""The one way in which this project compiles a hot loop."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

import numba

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Sums may be reordered and fused, so that loops vectorise. Infinities and NaN keep their meaning.
_SAFE_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile a function with numba on its first call.

    Kernels are serial and release the interpreter lock, so a threaded server can run several at
    once. Division by zero gives infinity or NaN, as in numpy. The cache of a kernel notices edits
    to its own file only, not to kernels that it calls in other files.
    """
    return _compiled(function)


def inlined(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A kernel that becomes part of each that calls it, since passing arrays takes some time."""
    return _compiled(function, forceinline=True)


def _compiled(function: Callable[Arguments, Result], **more: bool) -> Callable[Arguments, Result]:
    options = {"nogil": True, "fastmath": _SAFE_FAST_MATH, "error_model": "numpy", **more}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # numba found no folder that it may write its cache to.
        return numba.njit(**options)(function)

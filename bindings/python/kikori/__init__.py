"""Array expressions, and Haskell and ORC functions, as fused SIMD loops over NumPy's arrays.

>>> import kikori, numpy
>>> a = numpy.arange(4.0)
>>> kikori.evaluate("2 * a + 1")
array([1., 3., 5., 7.])
"""

from ._module import Function, Module, compile, load
from ._native import (
    __version__,
    evaluate,
    get_num_threads,
    re_evaluate,
    set_num_threads,
    validate,
)
from ._support import CompileWarning, Error, ExpressionError

__all__ = [
    "CompileWarning",
    "Error",
    "ExpressionError",
    "Function",
    "Module",
    "__version__",
    "compile",
    "evaluate",
    "get_num_threads",
    "load",
    "re_evaluate",
    "set_num_threads",
    "validate",
]

# The first compilation in a process also builds the assembler's tables.
evaluate("sin(x)", {"x": 0.0}, disable_cache=True)

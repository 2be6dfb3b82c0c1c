"""Each evaluator's quickest way to compute a case, as a statement and the names that it needs."""

import ast
import hashlib
import importlib
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import blosc2
import jax
import kikori
import numexpr
import numpy as np
from cases import Case

Contender = tuple[str, dict[str, Any]]
UFUNCS = {ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide"}
UFUNCS |= {ast.Pow: "power", ast.BitAnd: "bitwise_and", ast.BitXor: "bitwise_xor"}

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
sys.path.append(str(folder))
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_cpu_enable_async_dispatch", False)
jax.config.update("jax_compilation_cache_dir", str(folder / "jax"))
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
for library in (blosc2.set_nthreads, numexpr.set_num_threads, kikori.set_num_threads):
    library(1)


def with_kikori(case: Case, names: dict[str, Any]) -> Contender:
    return f"f({case.text!r}{', out=out' * case.has_out})", {"f": kikori.evaluate}


def with_numexpr(case: Case, names: dict[str, Any]) -> Contender:
    """Compiled beforehand, which saves the several microseconds of its `evaluate`."""
    types = [(name, numexpr.necompiler.getType(names[name])) for name in case.names]
    options = ", out=out, casting='unsafe'" * case.has_out
    call = f"f({', '.join(case.names)}{options}, ex_uses_vml=False)"
    return call, {"f": numexpr.NumExpr(case.text, types)}


def with_numpy(case: Case, names: dict[str, Any]) -> Contender:
    """The last operation writes into `out`, if it can."""
    statement, top = case.text, ast.parse(case.text, mode="eval").body
    if case.reducer:
        statement = f"{case.text[3:]}.{case.reducer}()"
    elif case.has_out and isinstance(top, ast.BinOp):
        operands = f"{ast.unparse(top.left)}, {ast.unparse(top.right)}"
        statement = f"{UFUNCS[type(top.op)]}({operands}, out)"
    return statement, dict(vars(np))


def with_blosc2(case: Case, names: dict[str, Any]) -> Contender:
    return f"f({case.text!r}, operands)", {"f": blosc2.evaluate, "operands": dict(names)}


def with_jax(case: Case, names: dict[str, Any]) -> Contender:
    arguments = ", ".join(["out"] * case.has_out + case.names)
    function = eval(f"lambda {arguments}: {case.text}", dict(vars(jax.numpy)))
    compiled = jax.jit(function, donate_argnums=(0,) * case.has_out, keep_unused=True)
    # JAX has no strides, so its copy of a strided array is part of the call.
    whole = {name: it for name, it in names.items() if it.flags.c_contiguous}
    resident = {name: jax.numpy.array(array) for name, array in whole.items()}
    call = f"f({arguments}).block_until_ready()"
    return f"global out; out = {call}" if case.has_out else call, resident | {"f": compiled}


def numba_body(case: Case) -> str:
    # Bare constants would make numba compute in float64.
    element = re.sub(r"\d+\.\d+", rf"{case.dtype}(\g<0>)", case.text)
    element = re.sub(r"^where\((.*), (.*), (.*)\)$", r"\2 if \1 else \3", element)
    if case.layout in ("row", "column", "points"):
        element = re.sub(r"\bb\b", "b[i, 0]" if case.layout == "column" else "b[j]", element)
        element = re.sub(r"\ba\b", "a[i, j]", element)
        loops = "for i in range(a.shape[0]):\n        for j in range(a.shape[1])"
        return f"{loops}: out[i, j] = {element}\n    return out"
    element, loop = re.sub(r"\b[abc]\b", r"\g<0>[i]", element), "for i in range(a.size):"
    if case.reducer:
        step = f"out + {element[3:]}" if case.reducer == "sum" else f"max(out, {element[3:]})"
        return f"out = {case.dtype}(0)\n    {loop} out = {step}\n    return out"
    if case.has_out:
        return f"{loop} out[i] = {element}"
    return f"out = empty_like(a)\n    {loop} out[i] = {element}\n    return out"


def with_numba(case: Case, names: dict[str, Any]) -> Contender:
    """The loop is written to a file, since numba caches only those."""
    arguments = ", ".join(case.names + ["out"] * case.has_out)
    body = numba_body(case).removesuffix("\n    return out" * case.has_out)
    source = (
        "from numba import njit\nfrom numpy import *\nfrom builtins import abs, max\n"
        f"@njit(fastmath=True, error_model='numpy', cache=True)\ndef f({arguments}):\n    {body}\n"
    )
    path = folder / f"loop_{hashlib.sha256(source.encode()).hexdigest()[:16]}.py"
    if not path.exists():
        path.write_text(source)
        importlib.invalidate_caches()
    return f"f({arguments})", {"f": importlib.import_module(path.stem).f}


CONTENDERS: dict[str, Callable[[Case, dict[str, Any]], Contender]] = {
    "kikori": with_kikori,
    "NumPy": with_numpy,
    "numexpr": with_numexpr,
    "numba": with_numba,
    "JAX": with_jax,
    "blosc2": with_blosc2,
}

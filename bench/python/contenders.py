"""Each evaluator's quickest way to compute a case, as a statement and the names that it needs."""

import ast
import hashlib
import importlib
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import blosc2
import jax
import kikori
import numexpr
import numpy as np
from cases import Case, Operands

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


def with_kikori(case: Case, names: Operands) -> Contender:
    return f"f_({case.text!r}{', out=out' * case.has_out})", {"f_": kikori.evaluate}


def with_numexpr(case: Case, names: Operands) -> Contender:
    """Compiled beforehand, which saves the several microseconds of its `evaluate`."""
    arrays = {name: np.asarray(it) for name, it in names.items() if name != "out"}
    types = [(name, numexpr.necompiler.getType(it)) for name, it in arrays.items()]
    options = ", out=out, casting='unsafe'" * case.has_out
    call = f"f_({', '.join(arrays)}{options}, ex_uses_vml=False)"
    return call, {"f_": numexpr.NumExpr(case.text, types)}


def with_numpy(case: Case, names: Operands) -> Contender:
    """The last operation writes into `out`, if it can."""
    statement, top = case.text, ast.parse(case.text, mode="eval").body
    if case.text.startswith(("sum(", "max(")) and not case.has_out:
        statement = f"{case.text[3:]}.{case.text[:3]}()"
    elif case.has_out and isinstance(top, ast.BinOp):
        operands = f"{ast.unparse(top.left)}, {ast.unparse(top.right)}"
        statement = f"{UFUNCS[type(top.op)]}({operands}, out)"
    return statement, dict(vars(np))


def with_blosc2(case: Case, names: Operands) -> Contender:
    return f"f_({case.text!r}, operands)", {"f_": blosc2.evaluate, "operands": dict(names)}


def with_jax(case: Case, names: Operands) -> Contender:
    arguments = ", ".join(names)
    function = eval(f"lambda {arguments}: {case.text}", dict(vars(jax.numpy)))
    compiled = jax.jit(function, donate_argnames=["out"] * case.has_out, keep_unused=True)
    # JAX has no strides, so its copy of a strided array is part of the call.
    arrays = {name: it for name, it in names.items() if isinstance(it, np.ndarray)}
    resident = {name: jax.numpy.array(it) for name, it in arrays.items() if it.flags.c_contiguous}
    call = f"f_({arguments}).block_until_ready()"
    return f"global out; out = {call}" if case.has_out else call, resident | {"f_": compiled}


def with_numba(case: Case, names: Operands) -> Contender:
    """The loop is written to a file, since numba caches only those."""
    arguments, body = ", ".join(names), textwrap.indent(textwrap.dedent(case.loop), "    ")
    source = (
        "from numba import njit\nfrom numpy import *\nfrom builtins import abs, max\n"
        f"@njit(fastmath=True, error_model='numpy', cache=True)\ndef f_({arguments}):\n{body}\n"
    )
    path = folder / f"loop_{hashlib.sha256(source.encode()).hexdigest()[:16]}.py"
    if not path.exists():
        path.write_text(source)
        importlib.invalidate_caches()
    return f"f_({arguments})", {"f_": importlib.import_module(path.stem).f_}


CONTENDERS: dict[str, Callable[[Case, Operands], Contender]] = {
    "kikori": with_kikori,
    "NumPy": with_numpy,
    "numexpr": with_numexpr,
    "numba": with_numba,
    "JAX": with_jax,
    "blosc2": with_blosc2,
}

"""Haskell and ORC modules, which pickle as their source."""

import functools
import os
import re
import weakref
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple, Self

from . import _native

Natives = Mapping[str, Callable[..., Any]]
_Procedures = tuple[tuple[str, Callable[..., Any]], ...]


class _Source(NamedTuple):
    """All that a module is made from."""

    path: str
    files: tuple[tuple[str, str], ...]
    device: str
    flush_denormals: bool
    natives: _Procedures

    def read(self, path: str) -> str:
        for name, text in self.files:
            if name == path:
                return text
        raise FileNotFoundError(path)

    def program(self, read: Callable[[str], str]) -> _native.Program:
        # The collector cannot see what native code holds. Whatever can call a native has its source.
        natives: dict[str, Any] = {name: weakref.proxy(it) for name, it in self.natives}
        return _native.Program(self.path, read, self.device, self.flush_denormals, natives)


def _procedures(natives: Natives | None) -> _Procedures:
    """Wraps each, since not every callable can have weak references."""
    return tuple((name, functools.partial(it)) for name, it in (natives or {}).items())


class Module:
    """What `load` and `compile` give. Its functions are its attributes, and its items."""

    __module__ = "kikori"

    def __init__(self, source: _Source, program: _native.Program) -> None:
        self.__source = source
        self.__program = program
        self.__functions: dict[str, Function] = {}

    def __getattr__(self, name: str) -> "Function":
        if name.startswith(("__", "_Module__")):
            raise AttributeError(name)
        function = self.__functions.get(name) or Function(self.__source, self.__program, name)
        self.__dict__[name] = self.__functions[name] = function
        return function

    def __getitem__(self, name: str) -> "Function":
        try:
            return self.__getattr__(name)
        except AttributeError as error:
            raise KeyError(*error.args) from None

    def __dir__(self) -> list[str]:
        return self.__program.functions()

    def __repr__(self) -> str:
        return f"<kikori.Module {self.__source.path!r} on {self.__source.device}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.__source,)


class Function(_native.Function):
    """A function of a module: `function(*arguments, out=None, device=None)`."""

    __module__ = "kikori"
    __name__: str
    _source: _Source
    _elsewhere: dict[str, "Function"]

    def __new__(cls, source: _Source, program: _native.Program, name: str) -> Self:
        self = super().__new__(cls, program, name)
        self.__name__, self._source, self._elsewhere = name, source, {}
        return self

    def on(self, device: str) -> "Function":
        """The same function on another device."""
        if device == self._source.device:
            return self
        if device not in self._elsewhere:
            self._elsewhere[device] = _function(self._source._replace(device=device), self.__name__)
        return self._elsewhere[device]

    def submit(self, *arguments: Any, out: Any = None, device: str | None = None) -> Future[Any]:
        """Returns at once. Calls run in the order of submission, and futures stand for results."""

        def call() -> Any:
            ready = (it.result() if isinstance(it, Future) else it for it in arguments)
            return self(*ready, out=out, device=device)

        return _queue.submit(call)

    def __repr__(self) -> str:
        return f"<kikori.Function {self.__name__}{self.signature}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _function, (self._source, self.__name__)


def _start_queue() -> None:
    global _queue
    _queue = ThreadPoolExecutor(1, "kikori")


_queue: ThreadPoolExecutor
_start_queue()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_queue)


def _build(source: _Source) -> Module:
    return Module(source, source.program(source.read))


_build_once = functools.lru_cache(32)(_build)


def _restore(source: _Source) -> Module:
    """A worker is sent the same function with each task, and should compile it once."""
    return _build(source) if source.natives else _build_once(source)


def _function(source: _Source, name: str) -> Function:
    return _restore(source)[name]


def load(
    path: str | os.PathLike[str],
    *,
    device: str = "cpu",
    flush_denormals: bool = False,
    natives: Natives | None = None,
) -> Module:
    """Loads a `.hs` or `.orc` file. `natives` are what its `foreign import`s name."""

    def read(name: str) -> str:
        if name not in files:
            files[name] = Path(name).read_bytes().decode()
        return files[name]

    files: dict[str, str] = {}
    source = _Source(os.fspath(path), (), device, flush_denormals, _procedures(natives))
    # Read here, a missing file is Python's usual error.
    read(source.path)
    program = source.program(read)
    return Module(source._replace(files=tuple(files.items())), program)


def compile(
    source: str,
    *,
    device: str = "cpu",
    flush_denormals: bool = False,
    natives: Natives | None = None,
) -> Module:
    """As `load`, for text. It is ORC if a line starts with `.function`, and otherwise Haskell."""
    path = (
        "source.orc"
        if re.search(r"^\ufeff?[ \t]*\.function\s", source, re.MULTILINE)
        else "Source.hs"
    )
    return _build(_Source(path, ((path, source),), device, flush_denormals, _procedures(natives)))

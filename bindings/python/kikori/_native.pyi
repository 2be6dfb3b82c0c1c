from collections.abc import Callable, Mapping
from os import PathLike
from typing import Any, Literal, Self, TypeAlias, final

from numpy.typing import NDArray

_Names: TypeAlias = Mapping[str, Any] | None
_Order: TypeAlias = Literal["C", "F", "A", "K"]
_Casting: TypeAlias = Literal["no", "equiv", "safe", "same_kind", "unsafe"]
_Out: TypeAlias = NDArray[Any] | tuple[NDArray[Any], ...] | list[NDArray[Any]] | None

__version__: str

def evaluate(
    ex: str,
    local_dict: _Names = None,
    global_dict: _Names = None,
    out: NDArray[Any] | None = None,
    order: _Order = "K",
    casting: _Casting = "same_kind",
    sanitize: bool | None = None,
    _frame_depth: int = 3,
    disable_cache: bool = False,
    **kwargs: object,
) -> NDArray[Any]: ...
def validate(
    ex: str,
    local_dict: _Names = None,
    global_dict: _Names = None,
    out: NDArray[Any] | None = None,
    order: _Order = "K",
    casting: _Casting = "safe",
    _frame_depth: int = 2,
    sanitize: bool | None = None,
    **kwargs: object,
) -> Exception | None: ...
def re_evaluate(
    local_dict: _Names = None, global_dict: _Names = None, _frame_depth: int = 2
) -> NDArray[Any]: ...
def get_num_threads() -> int: ...
def set_num_threads(nthreads: int) -> int: ...

@final
class Program:
    def __new__(
        cls,
        path: str | PathLike[str],
        read: Callable[[str], str],
        device: str,
        flush_denormals: bool,
        natives: dict[str, Callable[..., Any]],
    ) -> Self: ...
    def functions(self) -> list[str]: ...

class Function:
    def __new__(cls, program: Program, name: str) -> Self: ...
    @property
    def signature(self) -> str: ...
    def __call__(self, *arguments: Any, out: _Out = None, device: str | None = None) -> Any: ...

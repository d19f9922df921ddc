"""What fields and shapes have in common."""

from typing import ClassVar, NoReturn, TypeVar

Self = TypeVar("Self")


class Handle:
    """Holds memory of the library's, perhaps on a GPU, which never changes and cannot leave the process."""

    _instead_of_pickling: ClassVar[str]

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"an sdfbake.{type(self).__name__} cannot be pickled; {self._instead_of_pickling}")

    def __copy__(self: Self) -> Self:
        return self

    def __deepcopy__(self: Self, memo: object) -> Self:
        return self

"""Choosing an exchangeable part, such as a detector: by name, by `module:Class` or as an object."""

import dataclasses
import pkgutil
from collections.abc import Mapping
from typing import Any

from trackcore.errors import InvalidInputError


@dataclasses.dataclass(frozen=True, slots=True)
class Part:
    """A built-in part: its `module:Class`, and one line on when to choose it."""

    address: str
    summary: str


@dataclasses.dataclass(frozen=True, slots=True)
class PartTable:
    """The built-in parts of one kind. Their modules are imported only when one is built.

    Attributes:
        kind: what users call such a part.
        method: the method that makes an object one.
        classes: the part of each name.
    """

    kind: str
    method: str
    classes: Mapping[str, Part]

    def check(self, choice: object) -> None:
        """Raise `InvalidInputError` unless `build` can make a part of this choice."""
        if isinstance(choice, str) and choice in self.classes:
            return
        if not callable(getattr(self.build(choice), self.method, None)):
            raise InvalidInputError(
                f"{self.describe(choice)} is not a {self.kind}: it has no method `{self.method}`"
            )

    def build(self, choice: object, *arguments: object) -> Any:
        if not isinstance(choice, str):
            return choice() if isinstance(choice, type) else choice
        address = self.classes[choice].address if choice in self.classes else choice
        if ":" not in address:
            raise InvalidInputError(
                f'no {self.kind} "{choice}"; choose one of: {", ".join(self.classes)}, '
                "or give your own as module:Class"
            )
        try:
            return pkgutil.resolve_name(address)(*arguments)
        except (ImportError, AttributeError, TypeError, ValueError) as error:
            raise InvalidInputError(f'cannot load the {self.kind} "{choice}": {error}') from error

    @staticmethod
    def describe(choice: object) -> str:
        """Text that is the same in every run. A dataclass's fields are part of it."""
        if isinstance(choice, str):
            return choice
        if isinstance(choice, type):
            return f"{choice.__module__}:{choice.__qualname__}"
        fields = dataclasses.fields(choice) if dataclasses.is_dataclass(choice) else ()
        values = {field.name: getattr(choice, field.name) for field in fields}
        return PartTable.describe(type(choice)) + (repr(values) if values else "")

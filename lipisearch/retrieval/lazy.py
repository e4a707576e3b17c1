"""An attribute that is worked out on first use, without a lock.

In Python 3.11, `functools.cached_property` holds one lock for all instances of a class. One slow
search would then hold up the searches of every other thread.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

_Value = TypeVar("_Value")


class lazy(Generic[_Value]):
    def __init__(self, function: Callable[[Any], _Value]) -> None:
        self._function, self.__doc__ = function, function.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> _Value:
        if instance is None:  # looked up on the class, as `help` does
            return cast(_Value, self)
        value = vars(instance)[self._function.__name__] = self._function(instance)
        return value

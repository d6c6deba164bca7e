"""A cache for the functions that see every word of every page.

`lru_cache` reorders a linked list at each hit, which takes three to five times as long as a dictionary's lookup.
"""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import TypeVar

_Key = TypeVar("_Key", bound=Hashable)
_Variant = TypeVar("_Variant", bound=Hashable)
_Value = TypeVar("_Value")
_MAX_VARIANTS = 8


class _Memo(dict[_Key, _Value]):
    def __init__(self, function: Callable[[_Key], _Value], limit: int) -> None:
        self._function = function
        self._limit = limit

    def __missing__(self, key: _Key) -> _Value:
        if len(self) >= self._limit:
            self.clear()
        self[key] = value = self._function(key)
        return value


def memoised(limit: int) -> Callable[[Callable[[_Key], _Value]], Callable[[_Key], _Value]]:
    """For a function of one argument. All results are forgotten when there are `limit` of them."""
    return lambda function: _Memo(function, limit).__getitem__


def memoised_by(
    function: Callable[[_Key, _Variant], _Value], limit: int
) -> Callable[[_Variant], Callable[[_Key], _Value]]:
    """For one of a word and a language: it takes the language, and gives a function of the word."""

    def memo_for(variant: _Variant) -> Callable[[_Key], _Value]:
        return _Memo[_Key, _Value](lambda key: function(key, variant), limit).__getitem__

    return lru_cache(_MAX_VARIANTS)(memo_for)

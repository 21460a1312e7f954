"""Finds locations, or other names, that differ as a slip of the hand would make them, without comparing every pair."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

# Shorter words and numbers differ on purpose: `orders_eu` and `orders_es`, `v1` and `v2`.
_WORD = re.compile(r"[^\W\d_]{5,}")
_EXTENSION = re.compile(r"\.(csv|tsv|json|jsonl|parquet|orc|avro|delta|txt|xml)$")
_SEPARATOR = re.compile(r"(?<!\d)[-_ ]|[-_ ](?!\d)")


def near_misses(sought: Iterable[str], among: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The pairs that differ only in case, in `-` and `_`, by a file extension on one of them, or by one letter."""
    index = defaultdict(list)
    for location in sought:
        for key in _keys(location):
            index[key].append(location)
    if not index:
        return
    for other in among:
        for location in sorted({location for key in _keys(other) for location in index.get(key, ())}):
            if _is_near(location.lower(), other.lower()):
                yield location, other


def _keys(location: str) -> set[int]:
    """Two that are one letter apart are the same once a letter is taken from one or both."""
    text = location.lower()
    spellings = {text, _squeezed(text), _squeezed(_EXTENSION.sub("", text))}
    spellings.update(text[:at] + text[at + 1 :] for word in _WORD.finditer(text) for at in range(*word.span()))
    return set(map(hash, spellings))


def _squeezed(text: str) -> str:
    return _SEPARATOR.sub("", text)


def _is_near(one: str, other: str) -> bool:
    plain, other_plain = _squeezed(one), _squeezed(other)
    if plain in (other_plain, _EXTENSION.sub("", other_plain)) or other_plain == _EXTENSION.sub("", plain):
        return True
    start = next((at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), None)
    if start is None:
        return abs(len(one) - len(other)) == 1
    left, right = one[start:], other[start:]
    return left[1:] in (right, right[1:]) or left == right[1:] or left == right[1::-1] + right[2:]

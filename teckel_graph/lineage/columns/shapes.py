"""Reads most expressions without parsing them. `price * 2` and `cost * 3` have one shape, which is parsed once.

A shape is the text with a marker for each name and constant. Its reading, with the markers put back, is the text's.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from teckel_graph.lineage.columns.dependence import Dependence
from teckel_graph.lineage.columns.functions import UNITS
from teckel_graph.lineage.columns.reading import LONGEST_NAME, VALUE_WORDS, Reading
from teckel_graph.sql import keywords

Parser = Callable[[str, frozenset[str]], Reading]

_MOST_PIECES = 100
_LONGEST = 2_000
# A string, a number, or a word that is no part of a function's name.
_PIECE = re.compile(r"('[^']*'|(?<![\w.])\d++(?:\.\d++)?(?![\w.])|\b[A-Za-z_]\w*+(?![\w.]*+\s*\(|'))", re.ASCII)
# What may stand between the pieces: no other quote, no comment or lambda, and nothing that looks like a marker.
_UNUSUAL = re.compile(r"""[^\w\s()\[\],.+*/%<>=!|~&^-]|--|/\*|->|\d\.|zq|70707""", re.ASCII | re.IGNORECASE)
_WORD, _TEXT, _NUMBER = "\1", "\2", "\3"
_MARKERS = {_WORD: "zq{:02}", _TEXT: "'zq{:02}'", _NUMBER: "70707{:02}"}
_MARKER = re.compile(r"(?:zq|70707)(\d\d)")
# The parser knows these by their place. They stay in the shape, or no expression that has one would have a shape.
_CLAUSE_WORDS = "nulls last preceding following unbounded current ignore respect within both leading trailing"


class _Shape(NamedTuple):
    """`name` and the paths are formats, to be filled with the pieces."""

    reading: Reading
    name: str
    references: tuple[tuple[str, Dependence], ...]


@cache
def _fixed_words() -> frozenset[str]:
    return keywords().union(VALUE_WORDS, UNITS, _CLAUSE_WORDS.split())


def read_by_shape(text: str, masking: frozenset[str], parse: Parser) -> Reading | None:
    """None for an expression that only the parser can read."""
    if len(text) > _LONGEST or "\\" in text or not text.isprintable():
        return None
    parts, pieces, fixed = _PIECE.split(text), [], _fixed_words()
    for index in range(1, len(parts), 2):
        piece = parts[index]
        if piece[0] == "'":
            parts[index], piece = _TEXT, piece[1:-1]
            if not piece:
                parts[index] = "\4"
                continue
        elif piece[0] <= "9":
            parts[index] = _NUMBER
        elif piece.lower() in fixed:
            continue
        else:
            parts[index] = _WORD
        pieces.append(piece)
    shape = _shape("".join(parts), masking, parse) if len(pieces) < _MOST_PIECES else None
    if shape is None:
        return None
    name, model = shape.name.format(*pieces), shape.reading
    if len(name) > LONGEST_NAME:
        return None
    references = tuple([(tuple(path.format(*pieces).split(".")), how) for path, how in shape.references])
    path = references[0][0] if model.path else None
    return Reading((name,), references, (), (), path, (), model.aliased, model.aggregates)


@lru_cache(maxsize=16384)
def _shape(outline: str, masking: frozenset[str], parse: Parser) -> _Shape | None:
    # The parser reads the inside of an interval's string.
    if _UNUSUAL.search(re.sub("[\1-\4]", " ", outline)) or re.search("(?i)interval|\\w[\2\4]|[\2\4]{2}", outline):
        return None
    kinds: list[str] = []

    def mark(kind: re.Match[str]) -> str:
        kinds.append(kind[0])
        return _MARKERS[kind[0]].format(len(kinds) - 1)

    reading = parse(re.sub("[\1-\3]", mark, outline).replace("\4", "''"), masking)
    # A word that became neither a column nor the alias may have a meaning that its marker lacks.
    words = {_MARKERS[_WORD].format(number) for number, kind in enumerate(kinds) if kind == _WORD}
    words.difference_update(*(path for path, _ in reading.references), reading.names if reading.aliased else ())
    if any("." in part for path, _ in reading.references for part in path):
        return None
    if words or reading.stars or reading.subqueries or reading.more or len(reading.names) != 1:
        return None
    references = tuple((_format(".".join(path)), how) for path, how in reading.references)
    return _Shape(reading, _format(reading.names[0]), references)


def _format(text: str) -> str:
    return _MARKER.sub(lambda marker: f"{{{int(marker[1])}}}", text.replace("{", "{{").replace("}", "}}"))

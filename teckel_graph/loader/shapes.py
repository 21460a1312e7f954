"""Shapes: functions that check one YAML value and return it as plain data, without credentials.

A shape reports what is wrong and returns None, so one pass finds every fault of a file.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from teckel_graph import credentials
from teckel_graph.diagnostics import did_you_mean
from teckel_graph.graph import URN_PREFIX, is_urn
from teckel_graph.loader.limits import MAX_NAME_LENGTH
from teckel_graph.loader.report import Place, Report, quoted
from teckel_graph.loader.values import NULL, Map, Seq, Typed, make_map, make_seq

_ASSET_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,127}")
_URN_PATH = re.compile(r"([^/#]+)/([^/#]+)")
_DURATION = re.compile(r"P(?=.)(?:[\d.]+[YMWD])*(?:T(?:[\d.]+[HMS])+)?")


class Context(Report):
    """A report that also notes the references and the subqueries of the entry that is being checked."""

    def __init__(self, files: Sequence[str], strict: bool) -> None:
        super().__init__(files, strict)
        self.references: list[tuple[str, Place]] = []
        self.subqueries: list[tuple[str, Place]] = []


# The arguments are the value, its key, its place and the context.
Shape = Callable[[Any, str, Place, Context], Any]


def wrong_type(value: Any, key: str, place: Place, context: Context, expected: str, remedy: str | None = None) -> None:
    found = "a mapping" if isinstance(value, Map) else "a list" if isinstance(value, Seq) else "text"
    if remedy is None:
        remedy = "put text that holds ': ' in quotes" if isinstance(value, Map) else f"write {expected}"
    context.error(place, "E-X-TYPE", f"{quoted(key)} needs {expected} here, not {found}", remedy)


def verbatim(value: Any, key: str, place: Place, context: Context) -> str | None:
    if isinstance(value, str):
        return str(value)
    wrong_type(value, key, place, context, "one text")
    return None


def text(value: Any, key: str, place: Place, context: Context) -> str | None:
    """Text that lineage does not read."""
    if isinstance(value, str):
        return credentials.scrub(str(value))
    context.deviation(place, "E-X-TYPE", f"{quoted(key)} is ignored, as it is not text", "put it in quotes")
    return None


def location(value: Any, key: str, place: Place, context: Context) -> str | None:
    found = verbatim(value, key, place, context)
    return found and credentials.scrub_location(found.strip())


def name(value: Any, key: str, place: Place, context: Context) -> str | None:
    """The name of a column, a tag or anything else that may become part of an id."""
    if type(value) is not str and (value := verbatim(value, key, place, context)) is None:
        return None
    found: str = value.strip()
    if ":" in found:
        found = credentials.scrub_urls(found)
    if not found:
        context.error(place, "E-REQ-001", f"{quoted(key)} is empty", "give it a value")
    elif len(found) > MAX_NAME_LENGTH:
        context.error(place, "E-X-LIMIT", f"{quoted(found)} is longer than {MAX_NAME_LENGTH} characters", "shorten it")
    else:
        return found
    return None


def label(value: Any, key: str, place: Place, context: Context) -> str | None:
    """A name that decides ids or tags, and that may be left empty."""
    if isinstance(value, str) and not value.strip():
        context.deviation(place, "E-X-EMPTY", f"an empty text in {quoted(key)} is ignored", "remove it")
        return None
    found = name(value, key, place, context)
    if found and "${" in found:
        message = f"{quoted(found)} in {quoted(key)} holds an unresolved variable, and stays as written"
        context.warning(place, "E-VAR-001", message, "give the variable a value with --var")
    return found


def asset_name(value: Any, key: str, place: Place, context: Context) -> str | None:
    found = name(value, key, place, context)
    if found is None or _ASSET_NAME.fullmatch(found):
        return found
    if is_urn(found):
        remedy = "give it a plain name; a URN belongs in 'from', 'path' or 'meta.upstream'"
        context.error(place, "E-NAME-002", f"{quoted(found)} is a URN, and cannot name an asset", remedy)
        return None
    remedy = "use a letter, then up to 127 letters, digits, '_' and '-'"
    context.deviation(place, "E-NAME-002", f"{quoted(found)} is not a valid asset name", remedy)
    return found


def urn(written: str, place: Place, context: Context) -> str | None:
    path = written[len(URN_PREFIX) :]
    match = _URN_PATH.fullmatch(path) if is_urn(written) else None
    if match is None or len(path) > 3 * MAX_NAME_LENGTH or re.search(":.*@", match[1]):
        shown = quoted(re.sub("//.*@(?=.*/)", "//", written[:1000]))
        context.error(place, "E-X-URN", f"{shown} is not a valid URN", "write teckel://<namespace>/<name>")
        return None
    if "${" in path:
        context.warning(place, "E-VAR-001", f"{quoted(written)} holds an unresolved variable", "set it with --var")
    return URN_PREFIX + path


def reference(value: Any, key: str, place: Place, context: Context) -> str | None:
    """The name or URN of an asset that is read."""
    if isinstance(value, str) and ":" in value and value.strip().lower().startswith("teckel:"):
        context.dialect(place, "a URN in place of an asset's name", "read it through an input with 'meta.upstream'")
        return urn(value.strip(), place, context)
    found = name(value, key, place, context)
    if found is not None:
        context.references.append((found, place))
    return found


def expression(value: Any, key: str, place: Place, context: Context) -> str | None:
    if type(value) is not str and (value := verbatim(value, key, place, context)) is None:
        return None
    found = credentials.scrub_expression(value.strip())
    if not found:
        context.error(place, "E-REQ-001", f"{quoted(key)} is empty", "write an expression")
    elif "(" in found and ("from" in (lowered := found.lower()) or "table" in lowered):
        context.subqueries.append((found, place))
    return found or None


def query(value: Any, key: str, place: Place, context: Context) -> str | None:
    found = expression(value, key, place, context)
    if context.subqueries[-1:] == [(found, place)]:
        context.subqueries.pop()
    return found


def boolean(value: Any, key: str, place: Place, context: Context) -> bool | None:
    word = value.strip().lower() if isinstance(value, str) else ""
    if word not in ("true", "false"):
        context.error(place, "E-X-TYPE", f"{quoted(key)} is neither true nor false", "write true or false")
        return None
    return word == "true"


def number(value: Any, key: str, place: Place, context: Context) -> Any:
    if not (isinstance(value, Typed) and type(value.value) in (int, float)) and "${" not in str(value)[:1000]:
        context.deviation(place, "E-X-TYPE", f"{quoted(key)} is not a number", "write one, without quotes")
    return anything(value, key, place, context)


def duration(value: Any, key: str, place: Place, context: Context) -> str | None:
    found = text(value, key, place, context)
    if found and not _DURATION.fullmatch(found):
        context.deviation(place, "E-META-003", f"{quoted(found)} is not an ISO 8601 duration", "write one like PT24H")
    return found


def anything(value: Any, key: str, place: Place, context: Context) -> Any:
    """Free data, as JSON can hold it. An entry whose key is secret-like is dropped, unless it is only a flag."""
    if isinstance(value, Typed):
        return value.value
    if isinstance(value, str):
        return credentials.scrub(value)
    if isinstance(value, Seq):
        return [anything(item, key, place, context) for item in value]
    if value is None:
        return None
    # As in `{name: DB_PASSWORD, value: ...}`.
    names_secret = "value" in value and any(
        credentials.is_secret_name(str(value.get(k))[:200]) for k in ("name", "key")
    )
    return {
        credentials.scrub(inner): headers(item, inner, place, context)
        if inner.lower() == "headers" and isinstance(item, Map)
        else anything(item, inner, place, context)
        for inner, item in value.items()
        if (isinstance(item, Typed) and isinstance(item.value, bool))
        or not (credentials.is_secret_name(inner) or (names_secret and inner == "value"))
    }


def free_mapping(value: Any, key: str, place: Place, context: Context) -> dict[str, Any] | None:
    if isinstance(value, Seq) and all(isinstance(item, Map) for item in value):
        context.deviation(place, "E-X-TYPE", f"{quoted(key)} is a list, and is read as a mapping", "remove the dashes")
        value = make_map(place, **{inner: entry for item in value for inner, entry in item.items()})
    if not isinstance(value, Map):
        wrong_type(value, key, place, context, "a mapping", "write 'key: value' lines, with a space after the colon")
        return None
    found: dict[str, Any] = anything(value, key, place, context)
    return found


def options(value: Any, key: str, place: Place, context: Context) -> dict[str, Any] | None:
    """The options of a reader or writer. They may hold SQL, and names that look like numbers."""
    found = free_mapping(value, key, place, context)
    if found is None:
        return None
    for inner, written in value.items() if isinstance(value, Map) else ():
        if inner not in found or not isinstance(written, str) or written is NULL:
            continue
        if inner.lower() in ("query", "dbtable", "preparequery"):
            found[inner] = credentials.scrub_expression(str(written))
        elif inner.lower().endswith(("url", "uri", "path")):
            found[inner] = credentials.scrub(credentials.scrub_location(str(written)))
        elif isinstance(written, Typed) and str(written.value).lower() != written.lower():
            found[inner] = str(written)
    return {inner: entry for inner, entry in found.items() if not _is_login_option(inner)}


def _is_login_option(key: str) -> bool:
    return credentials.is_login_name(key) or "header." in key.lower() or "headers." in key.lower()


def headers(value: Any, key: str, place: Place, context: Context) -> dict[str, Any]:
    entries = value.items() if isinstance(value, Map) else ()
    return {
        inner: anything(item, inner, place, context) for inner, item in entries if credentials.is_harmless_header(inner)
    }


def choice(values: str, code: str = "E-ENUM-001", vital: bool = False, synonyms: Mapping[str, str] = {}) -> Shape:
    """One of some words, in any case. Another word is an error if the choice is `vital` to lineage, and else is kept."""
    allowed = values.split()
    by_folded = {fold(word): word for word in allowed} | dict(synonyms)

    def check(value: Any, key: str, place: Place, context: Context) -> str | None:
        if value in allowed:
            return str(value)
        found = (verbatim if vital else text)(value, key, place, context)
        if found is None:
            return None
        if meant := by_folded.get(fold(found)):
            context.dialect(place, f"the spelling {quoted(found)}", f"write '{meant}'")
            return meant
        remedy = did_you_mean(found[:100], allowed) or f"use one of {', '.join(allowed)}"
        (context.error if vital else context.deviation)(place, code, f"{quoted(found)} is not a known {key}", remedy)
        return None if vital else found

    return check


def list_of(shape: Shape, at_least: int = 0, vital: bool = False) -> Shape:
    """A list, or one item in its place. An empty one is an error if it is `vital` to lineage."""

    def check(value: Any, key: str, place: Place, context: Context) -> list[Any] | None:
        if type(value) is not Seq:
            if isinstance(value, str) and shape is not text and _has_bare_comma(value):
                message = f"{quoted(key)} is one text with commas, and may mean one item or several"
                context.error(place, "E-X-TYPE", message, "write a list: [a, b]")
                return None
            context.dialect(place, f"one value in place of the list {quoted(key)}", "write a list")
            value = make_seq(place, [] if value == "" else [value])
        found, errors = [], context.errors
        for item, item_place in zip(value, value.places, strict=True):
            if item is None or item == "" or (item is NULL and shape is not expression):
                context.deviation(item_place, "E-X-EMPTY", f"an empty item of {quoted(key)} is ignored", "remove it")
            elif (checked := shape(item, key, item_place, context)) is not None:
                found.append(checked)
        if len(found) < at_least and context.errors == errors:
            message = f"{quoted(key)} needs at least {'one item' if at_least == 1 else f'{at_least} items'}"
            (context.error if vital and not found else context.deviation)(place, "E-LIST-001", message, "add one")
        return found

    return check


def by_column(shape: Shape) -> Shape:
    """A mapping whose keys are columns. One named `password` is no credential, and stays."""

    def check(value: Any, key: str, place: Place, context: Context) -> dict[str, Any] | None:
        if not isinstance(value, Map):
            wrong_type(value, key, place, context, "a mapping", "write 'column: value' lines")
            return None
        return {
            name(column, key, value.places[column], context) or "": shape(
                "" if item is None else item, column, value.places[column], context
            )
            for column, item in value.items()
        }

    return check


def fold(word: str) -> str:
    return re.sub(r"[\s_-]", "", word).casefold()


def _has_bare_comma(value: str) -> bool:
    depth = 0
    for symbol in re.findall(r"""'[^']*'|"[^"]*"|`[^`]*`|[(),\[\]]""", value) if "," in value else ():
        depth += (symbol in "([") - (symbol in ")]")
        if symbol == "," and depth == 0:
            return True
    return False

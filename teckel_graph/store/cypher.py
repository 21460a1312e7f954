"""The files of `cypher/`: the ready queries at its top, and the store's own statements in `cypher/store/`.

`cypher/browser/` has the parts that Browser's saved queries add to the ready ones.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from functools import cache
from itertools import takewhile
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the folder inside the package, and a checkout beside it.
FOLDER = _PACKAGE / "_cypher" if (_PACKAGE / "_cypher").is_dir() else _PACKAGE.parent / "cypher"


@cache
def text(name: str, **slots: str | int) -> str:
    """A query's text. Where Cypher takes no parameter, for a label, a type or a depth, the file has a slot.

    `text("store/nodes", labels="Asset|Dataset")` turns `(n:{{labels}})` into `(n:Asset|Dataset)`.
    """
    for value in slots.values():
        if not re.fullmatch(r"\w+([|:]\w+)*", str(value), re.ASCII):
            raise ValueError(f"{value!r} is no label, type or number")
    return _fill(r"\{\{(\w+)\}\}", (FOLDER / f"{name}.cypher").read_text(encoding="utf-8"), slots)


def with_literals(name: str, **parameters: str) -> str:
    """A ready query with its title and its parameters' values written in, for a link, which cannot set parameters."""
    heading, *lines = text(name).splitlines()
    query = "\n".join([heading, *(line for line in lines if not line.startswith("//"))])
    return _fill(r"\$(\w+)", query, {key: literal(value) for key, value in parameters.items()})


def heading(name: str) -> list[str]:
    """The comment lines at the top of a query."""
    return list(takewhile(lambda line: line.startswith("//"), text(name).splitlines()))


def statement(name: str, variables: Mapping[str, str]) -> str:
    """A query without its heading, as a part of another. It reads these `variables` in place of some parameters."""
    body = "\n".join(text(name).splitlines()[len(heading(name)) :])
    parameters = {key: f"${key}" for key in re.findall(r"\$(\w+)", body)}
    return _fill(r"\$(\w+)", body, parameters | dict(variables))


@cache
def together(*names: str) -> str:
    """One statement that runs several queries in order, and returns the rows of each as a list of lists.

    The parameter `id` of the third query is then `q2_id`.
    """
    parts = []
    for number, name in enumerate(names):
        query = statement(name, {key: f"$q{number}_{key}" for key in re.findall(r"\$(\w+)", statement(name, {}))})
        # Each takes in the result before it, so that Neo4j cannot run them in another order.
        earlier, row = f"rows{number - 1}" if number else "", ", ".join(returned_columns(name))
        parts.append(f"CALL ({earlier}) {{ CALL () {{\n{query}\n}} RETURN collect([{row}]) AS rows{number} }}")
    return "\n".join([*parts, f"RETURN {', '.join(f'rows{number}' for number in range(len(names)))}"])


@cache
def returned_columns(name: str) -> list[str]:
    """The names of a query's columns. Its last `RETURN` starts a line, and names each of them."""
    items = re.split(r"^RETURN ", statement(name, {}), flags=re.MULTILINE)[-1]
    items = re.split(r"^ORDER BY ", items, flags=re.MULTILINE)[0]
    brackets = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}")
    while brackets.search(items):
        items = brackets.sub("", items)
    return [item.split()[-1] for item in items.split(",")]


def literal(value: str | None) -> str:
    """A value as Cypher, which reads JSON's strings and its null."""
    return json.dumps(value, ensure_ascii=False)


def _fill(pattern: str, query: str, values: Mapping[str, str | int]) -> str:
    """Fills each place in one pass, so no value is read as a place. Every place and every value must be used."""
    if (places := set(re.findall(pattern, query))) != values.keys():
        raise ValueError(f"the query takes {sorted(places)}, and was given {sorted(values)}")
    return re.sub(pattern, lambda place: str(values[place[1]]), query)


def questions() -> list[str]:
    """The names of the ready queries."""
    return sorted(path.stem for path in FOLDER.glob("*.cypher"))


def title(name: str) -> str:
    return text(name).partition("\n")[0].removeprefix("//").strip()


def examples(name: str) -> dict[str, str | None]:
    """The parameters of a ready query, from its `:param` comment. One whose example is None may be left out."""
    header = re.search(r"^// :param \{(.*)\}$", text(name), re.MULTILINE)
    return {key: value or None for key, value in re.findall(r"(\w+): (?:null|'([^']*)')", header[1] if header else "")}

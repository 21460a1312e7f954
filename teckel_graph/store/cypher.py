"""The files of `cypher/`: the questions at its top, and the store's own statements in `cypher/store/`."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the folder inside the package, and a checkout beside it.
FOLDER = _PACKAGE / "_cypher" if (_PACKAGE / "_cypher").is_dir() else _PACKAGE.parent / "cypher"


@cache
def text(name: str, **names: str) -> str:
    """A query's text. Cypher takes no label or type as a parameter, so `names` fills in placeholders such as
    `:Labels`. Its values are our own constants, never users' text."""
    query = (FOLDER / f"{name}.cypher").read_text(encoding="utf-8")
    for placeholder, value in names.items():
        query = re.sub(rf":{placeholder}\b", f":{value}", query)
    return query


def questions() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.cypher"))


def title(name: str) -> str:
    return text(name).partition("\n")[0].removeprefix("//").strip()


def examples(name: str) -> dict[str, str | None]:
    """The parameters of a question, from its `:param` comment. One whose example is None may be left out."""
    header = re.search(r"^// :param \{(.*)\}$", text(name), re.MULTILINE)
    return {key: value or None for key, value in re.findall(r"(\w+): (?:null|'([^']*)')", header[1] if header else "")}

"""Where an input or output points: its `format`, `path` and `options` as plain locations, one for each dataset."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from itertools import product
from math import prod
from typing import Any

from teckel_graph.credentials import scrub_location
from teckel_graph.locations.databases import ENGINES, connect, is_database_url, split_name
from teckel_graph.locations.paths import URL, is_absolute
from teckel_graph.locations.placeholders import hide, holds_hidden

Options = Mapping[str, str]
_CATALOG_FORMATS = ("table", "hive", "iceberg")
_NEXT_PATH = re.compile(r", ?(?=\w{1,20}://)")
_BRACES = re.compile(r"\{([^{},]*,[^{}]*)\}")
_MAX_ALTERNATIVES = 256
_MAX_PATTERN_LENGTH = 4_000


def locations_of(format: str | None, path: str | None, options: Mapping[str, Any]) -> list[str]:
    # Spark ignores the case of formats and of option keys.
    kind = (format or "").strip().lower()
    given = {key.lower(): hide(_as_text(value)) for key, value in options.items() if value not in (None, "")}
    where = hide(scrub_location((path or "").strip())) or scrub_location(given.get("path", ""))
    if kind == "kafka" or "kafka.bootstrap.servers" in given:
        return _topics(where, given)
    if kind.endswith("bigquery"):
        return _bigquery_tables(where, given)
    if url := _database_url(kind, where, given):
        is_file = (URL.match(where) or is_absolute(where)) and url != where and not _is_database(where)
        tables = _database_tables(url, "" if is_file or _is_database(where) or url == where else where, given)
        if tables or not is_file:
            return tables
    if kind == "jdbc":
        return []
    if kind in _CATALOG_FORMATS and re.fullmatch(r"[\w.`-]+", where):
        return [_catalog_table(where)]
    if where:
        return _alternatives(where)
    table = given.get("table") or given.get("tablename") or given.get("dbtable")
    scope = given.get("keyspace") or given.get("database")
    return [_catalog_table(f"{scope}.{table}" if scope and "." not in table else table)] if table else []


def _alternatives(path: str) -> list[str]:
    """`s3://lake/{a,b}` and `s3://lake/a,s3://lake/b` each name two datasets."""
    if "," not in path or path.lower().startswith(("http", "kafka")):
        return [path]
    found = []
    for listed in _NEXT_PATH.split(path):
        parts = _BRACES.split(listed, _MAX_ALTERNATIVES)
        choices = [part.split(",") if index % 2 else [part] for index, part in enumerate(parts)]
        if prod(map(len, choices)) > _MAX_ALTERNATIVES or len(listed) > _MAX_PATTERN_LENGTH:
            found.append(listed)
        else:
            found += map("".join, product(*choices))
    return found


def _as_text(value: Any) -> str:
    if isinstance(value, dict):
        return json.dumps(value)
    return ",".join(map(str, value)) if isinstance(value, list) else str(value).strip()


def _catalog_table(name: str) -> str:
    return "table://" + ".".join(split_name(name))


def _topics(path: str, options: Options) -> list[str]:
    brokers = options.get("kafka.bootstrap.servers") or options.get("bootstrap.servers", "")
    brokers = re.sub(r"\b\w+://", "", brokers)
    if path.lower().startswith("kafka://"):
        named, _, path = path[len("kafka://") :].partition("/")
        brokers = brokers or named
    topics = ",".join(options[key] for key in ("subscribe", "topic") if key in options).split(",")
    topics += re.findall(r"""["']([^"']+)["']\s*:""", options.get("assign", ""))
    topics = [topic.strip() for topic in (topics if any(topics) else path.split(",")) if topic.strip()]
    return [f"kafka://{brokers}/{topic}" for topic in topics if brokers]


def _bigquery_tables(path: str, options: Options) -> list[str]:
    written = options.get("table") or options.get("query") or path
    if "://" in written:
        return [written]
    names = [re.sub(r"[`\s]", "", written).replace(":", ".")] if written else []
    if re.search(r"\s", written):
        from teckel_graph.sql import parse_query, tables_read

        tree = parse_query(written, "bigquery")
        names = [table.name for table in (tree and tables_read(tree)) or ()]
    scope = [options.get("project") or options.get("parentproject"), options.get("dataset")]
    return ["bigquery://" + ".".join(filter(None, [*scope[: max(2 - name.count("."), 0)], name])) for name in names]


def _is_database(location: str) -> bool:
    match = URL.match(location)
    return match is not None and is_database_url(match[1].lower(), bool(match[2]))


def _database_url(kind: str, path: str, options: Options) -> str | None:
    if _is_database(path) and "url" not in options:
        return path
    if not options:
        return None
    if "sfurl" in options:
        return "snowflake://" + options["sfurl"].rpartition("://")[2]
    url = scrub_location(next((value for key, value in options.items() if re.fullmatch(r"url|(.*\.)?uri", key)), ""))
    if _is_database(url) or (url and (kind == "jdbc" or "dbtable" in options)):
        return url
    if kind in ENGINES and "host" in options:
        return f"{kind}://{options['host']}:{options.get('port', '')}"
    return path if kind == "jdbc" and holds_hidden(path) else None


def _database_tables(url: str, path: str, options: Options) -> list[str]:
    connection = connect(url, options)
    keys = ("dbtable", "query", "table", "collection")
    written = [options[key] for key in keys if key in options] or ([path] if path else [])
    if not written:
        return [url] if "." in connection.database else []
    prefix = options.get("preparequery", "")
    return [table for text in written for table in connection.tables(f"{prefix} {text}".strip())]

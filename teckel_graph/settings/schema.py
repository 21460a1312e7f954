"""The keys of `teckel-graph.toml`, and what each may hold.

The schema is written for pydantic's core. Every command reads the settings, and importing pydantic's models would
add about 100 ms to each.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from datetime import date, timedelta
from typing import Any

from pydantic_core import SchemaValidator, core_schema
from pydantic_core.core_schema import CoreSchema, dict_schema, list_schema
from pydantic_core.core_schema import no_info_after_validator_function as refined
from pydantic_core.core_schema import no_info_plain_validator_function as parsed_by

from teckel_graph.credentials import scrub_location
from teckel_graph.diagnostics import did_you_mean
from teckel_graph.settings.catalogs import DATAHUB_ENVIRONMENTS, LOCATION_KEYS
from teckel_graph.settings.model import RULE_NAMES

# In TOML a key belongs to the last [table] above it, which is easily overlooked.
MOVE_UP = dict.fromkeys(
    ("source", "base", "masking_functions", "protected_tags", "stale_after", "unconfirmed_columns"),
    "move it above the first [table] of the file",
) | {"overlay": "move it right below [env.NAME]"}
_COLUMN_TAGS_EXAMPLE = 'write it like "s3://lake/t" = { email = ["pii"] }'
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_PART_OF_SPELLING = "\u200c\u200d\u3000"  # joiners and a wide space, which some scripts need
_CURLY_QUOTES = ("\u2018", "\u201c", "\u201e")


class BadSetting(ValueError):
    """What is wrong with a value, and the remedy. It never quotes the value, which may be a misplaced credential."""


def _table(keys: Mapping[str, CoreSchema], required: Collection[str] = ()) -> CoreSchema:
    fields = {key: core_schema.typed_dict_field(value, required=key in required) for key, value in keys.items()}
    return core_schema.typed_dict_schema(fields, extra_behavior="forbid")


def _named_by_user(
    values: CoreSchema, allowed: Collection[str] = (), check_key: Callable[[str], str] = str
) -> CoreSchema:
    """A table whose keys the user chooses. A setting among them has slipped in, unless it is `allowed`."""

    def check(key: str) -> str:
        if key in MOVE_UP and key not in allowed:
            raise BadSetting("is a setting, and has no effect here", MOVE_UP[key])
        if not key.strip():
            raise BadSetting("is an empty key", "name it, or remove the line")
        return _plain(key)

    return dict_schema(refined(check_key, parsed_by(check)), values)


def _plain(text: str) -> str:
    """Refuses what would keep a location or a tag from ever matching: a pasted character, or an escape by mistake."""
    for character in text.strip():
        if not character.isprintable() and character not in _PART_OF_SPELLING:
            remedy = "type it again, and in single quotes if it has a backslash"
            raise BadSetting(f"holds the invisible character U+{ord(character):04X}", remedy)
    if text.strip().startswith(_CURLY_QUOTES):
        raise BadSetting("starts with a curly quote", "remove the curly quotes")
    return text


def _whole_dataset(location: str) -> str:
    if "#" in location and not location.lower().startswith(("http:", "https:")):
        remedy = 'tag a column under [column_tags], as in "s3://lake/t" = { email = ["pii"] }; write * for a real #'
        raise BadSetting("names a column, and [dataset_tags] tags whole datasets", remedy)
    return location


def _one_dataset(location: str) -> str:
    if "*" in location:
        raise BadSetting("is a pattern, and [column_tags] tags the columns of one dataset", "give each its own line")
    if "#" in location and not location.lower().startswith(("http:", "https:")):
        raise BadSetting("has a column after #", _COLUMN_TAGS_EXAMPLE)
    return location


def _tags_by_column(value: object) -> dict[str, tuple[str, ...]]:
    """A column's name may be that of a setting, such as `source`, so none is taken for a setting that slipped in."""
    if not isinstance(value, dict) or not value:
        raise BadSetting("must give the tags of at least one column", _COLUMN_TAGS_EXAMPLE)
    if any(not name.strip() or "*" in name for name in value):
        raise BadSetting("must name each column in full", "tag the whole dataset under [dataset_tags]")
    return {_plain(name).strip(): _single_tags(_one_or_more(tags)) for name, tags in value.items()}


def _single_tags(tags: tuple[str, ...]) -> tuple[str, ...]:
    if any("," in tag or ";" in tag for tag in tags):
        raise BadSetting("has a comma or a semicolon within a tag", 'write several tags like ["pii", "crm"]')
    return tags


def _matching(pattern: str, problem: str, remedy: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise BadSetting(problem, remedy)
        return text

    return check


def _one_of(*choices: str) -> CoreSchema:
    def check(value: object) -> object:
        if value not in choices:
            remedy = did_you_mean(str(value), choices) or "write it in quotes and in lower case"
            raise BadSetting(f"must be one of {', '.join(choices)}", remedy)
        return value

    return parsed_by(check)


def _variable_name(example: str) -> CoreSchema:
    problem, remedy = "must be the name of an environment variable", f'write it like "{example}", without $'
    return refined(_matching(r"[A-Za-z_][A-Za-z0-9_]*", problem, remedy), _TEXT)


def _one_or_more(value: Any) -> tuple[str, ...]:
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) and item.strip() for item in items):
        remedy = "quote a key that holds a dot" if isinstance(value, dict) else 'write it like ["a", "b"]'
        raise BadSetting("must be a string or a list of strings, none of them empty", remedy)
    return tuple(dict.fromkeys(_plain(item).strip() for item in items))


def _variable_value(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if type(value) not in (str, int, date):  # 1.10 would come out as 1.1
        raise BadSetting("must be a string", "put the value in quotes, and the name too if it holds a dot")
    return str(value)


def _duration(value: object) -> timedelta:
    if not (match := re.fullmatch(r"([1-9][0-9]{0,5}) ?([mhdw])", str(value).strip())):
        raise BadSetting("must be a number of minutes, hours, days or weeks", 'write it like "36h" or "7d"')
    return timedelta(**{_UNITS[match[2]]: int(match[1])})


def _day(value: object) -> date:
    try:
        return date.fromisoformat(str(value))
    except ValueError:
        raise BadSetting("must be a date", "write it like 2027-03-31") from None


def _overlay(pattern: str) -> str:
    remedy = 'write it like "{stem}.prod.yaml" or "prod/{stem}.yaml"'
    if not re.fullmatch(r"[^{}*]*\{stem\}[^{}*]*\.ya?ml", pattern):
        raise BadSetting("must name a YAML file, with {stem} once and no other braces or *", remedy)
    if re.search(r"^/|(^|/)\.\./|^(\./)?\{stem\}\.ya?ml$", pattern):
        raise BadSetting("must name another file in or below the pipeline's folder", remedy)
    return pattern


_TEXT = core_schema.str_schema(strict=True, strip_whitespace=True, min_length=1)
_TEXTS = parsed_by(_one_or_more)
_TAGS = refined(_single_tags, _TEXTS)
_PLAIN_TEXT = refined(_plain, _TEXT)
_LOCATION = refined(scrub_location, _PLAIN_TEXT)
_LOCATIONS = refined(lambda locations: tuple(map(scrub_location, locations)), _TEXTS)
_TAG = refined(
    _matching(r"[^*,;]+", "must be one tag, and no pattern or list", "write one policy for each tag"), _PLAIN_TEXT
)
# The name is also that of the managed server's folder.
_ENVIRONMENT_NAME = parsed_by(
    _matching(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", "cannot name an environment", "use up to 64 letters, digits, - and _")
)

SERVER_KEYS: dict[str, CoreSchema] = {
    "uri": refined(_matching(r"[^@]+", "holds a login", "use username and password_env"), _TEXT),
    "uri_env": _variable_name("PROD_NEO4J_URI"),
    "username": _TEXT,
    "username_env": _variable_name("PROD_NEO4J_USERNAME"),
    "password_env": _variable_name("PROD_NEO4J_PASSWORD"),
    "database": _TEXT,
    "ca_file": _TEXT,
    "env_file": _TEXT,
}
_DATAHUB_ENVIRONMENT = refined(
    _matching(
        "|".join(DATAHUB_ENVIRONMENTS), "is no environment of DataHub", f"use one of {', '.join(DATAHUB_ENVIRONMENTS)}"
    ),
    _TEXT,
)
_IN_A_CATALOG = {
    "platform": refined(_matching(r"[\w-]+", "must be the name of a platform", 'write it like "postgres"'), _TEXT),
    "environment": _DATAHUB_ENVIRONMENT,
}
CATALOG_KEYS: dict[str, dict[str, CoreSchema]] = {
    catalog: {"locations": _named_by_user(_table({key: _IN_A_CATALOG.get(key, _PLAIN_TEXT) for key in keys}, keys[:1]))}
    for catalog, keys in LOCATION_KEYS.items()
}
CATALOG_KEYS["datahub"]["environment"] = _DATAHUB_ENVIRONMENT
_WAREHOUSE = refined(
    _matching(r"[A-Za-z][\w+:-]*://.*", "must be the location of a server", 'write it like "postgres://dwh:5432"'),
    _LOCATION,
)
DBT_KEYS: dict[str, CoreSchema] = {"manifest": _PLAIN_TEXT, "warehouse": _WAREHOUSE}
SQL_KEYS: dict[str, CoreSchema] = {"files": _TEXTS, "dialect": _PLAIN_TEXT, "warehouse": _WAREHOUSE}
_OVERRIDABLE_KEYS: dict[str, CoreSchema] = {
    "base": _LOCATION,
    "aliases": _named_by_user(_LOCATION),
    "dataset_tags": _named_by_user(_TAGS, check_key=_whole_dataset),
    "column_tags": _named_by_user(parsed_by(_tags_by_column), check_key=_one_dataset),
    "variables": _named_by_user(parsed_by(_variable_value), allowed=("source", "base")),
    "server": _table(SERVER_KEYS),
    "catalogs": _table({catalog: _table(keys) for catalog, keys in CATALOG_KEYS.items()}),
    "dbt": list_schema(_table(DBT_KEYS, required=["manifest"]), strict=True),
    "sql": list_schema(_table(SQL_KEYS, required=["files", "dialect"]), strict=True),
}
ENVIRONMENT_KEYS = _OVERRIDABLE_KEYS | {"overlay": refined(_overlay, _TEXT)}
POLICY_KEYS: dict[str, CoreSchema] = {
    "name": _TEXT,
    "severity": _one_of("error", "warning", "note"),
    "deny": _TAG,
    "require_owner": _TAG,
    "restrict_removal": _TAG,
    "dataset": _LOCATIONS,
    "exposure": _TEXTS,
    "namespace": _TEXTS,
    "enrich": _LOCATIONS,
    "allow": _TEXTS,
}
WAIVER_KEYS: dict[str, CoreSchema] = {"rule": _TEXT, "node": _LOCATION, "reason": _TEXT, "until": parsed_by(_day)}
TOP_KEYS: dict[str, CoreSchema] = {
    "source": _PLAIN_TEXT,
    "masking_functions": _TEXTS,
    "protected_tags": _TAGS,
    "stale_after": parsed_by(_duration),
    "unconfirmed_columns": _one_of("gap", "unknown"),
    **_OVERRIDABLE_KEYS,
    "env": dict_schema(_ENVIRONMENT_NAME, _table(ENVIRONMENT_KEYS)),
    "policy": list_schema(_table(POLICY_KEYS, required=["name"]), strict=True),
    "rules": _table(dict.fromkeys(RULE_NAMES, _one_of("error", "warning", "note", "off"))),
    "waiver": list_schema(_table(WAIVER_KEYS, required=["rule", "node", "reason"]), strict=True),
}
VALIDATOR = SchemaValidator(_table(TOP_KEYS))

"""Turns a location in any spelling into a dataset's id: `s3a://Lake/orders/` becomes `s3://lake/orders`."""

from __future__ import annotations

import re
from functools import lru_cache
from urllib.parse import unquote

from teckel_graph.credentials import scrub_location
from teckel_graph.graph import GraphSettings
from teckel_graph.locations import paths
from teckel_graph.locations.databases import database_id, is_database_url
from teckel_graph.locations.engines import ENGINES
from teckel_graph.locations.placeholders import has_literal_part, hide, holds_hidden, reveal, starts_hidden
from teckel_graph.locations.slashes import with_usual_slashes

RELATIVE = "relative://"
UNRESOLVED = "unresolved://"
FOREIGN = "openlineage://"
# In these ids a dot divides segments, as a slash does.
_DOTTED = ("table://", "bigquery://", *(f"{engine.scheme}://" for engine in ENGINES.values()))
# An id that starts so has no other name, and is not spelt again after an alias.
_PLAIN_PATHS = ("s3://", "gs://", "abfss://", "hdfs://", "dbfs:/", "file://")
# Older Flink jobs report their brokers as the namespace, with no scheme.
_BROKERS = re.compile(r"(?:openlineage://)?(?:sasl_\w+://)?((?:[\w.-]+:\d?909\d,?)+/.+)", re.IGNORECASE)

Aliases = tuple[tuple[str, str], ...]


def normalise(location: str, source: str, settings: GraphSettings) -> str | None:
    """The id of the dataset at a location, or None if no part of it is literal. An id is its own id."""
    location = location.strip()
    if not location or location.startswith(UNRESOLVED):
        return reveal(location) or None
    base = settings.bases.get(source)
    dataset = _spell(location, source, base)
    if settings.aliases:
        dataset = _follow(dataset, _spell_aliases(tuple(settings.aliases.items()), source, base))
        if dataset.startswith("arn:"):  # An alias can put `db.t` under Glue, which spells it `table/db/t`.
            dataset = _spell(dataset, source, None)
    if not dataset.startswith((FOREIGN, *_DOTTED)):
        dataset = paths.without_partitions(dataset)
    if not holds_hidden(dataset):
        return dataset
    dataset = dataset.removeprefix(f"{RELATIVE}{source}/")
    return f"{UNRESOLVED}{source}/{reveal(dataset)}" if has_literal_part(dataset) else None


def normalise_pattern(pattern: str, source: str, settings: GraphSettings) -> str:
    """Spells a location with `*` in it as ids are spelt: `S3A://lake//raw/*` is `s3://lake/raw/*`."""
    if pattern.startswith("*"):
        return pattern
    normal = normalise(pattern.replace("*", paths.WILDCARD), source, settings)
    return normal.replace(paths.WILDCARD, "*") if normal else pattern


def starts_of_respelt_ids(old: GraphSettings, new: GraphSettings, source: str) -> set[str]:
    """Where a source's locations lie that `new` aliases give other ids: each has an `old` id with one of these starts.

    An empty start says that they cannot be told by their ids.

    >>> old, new = GraphSettings(aliases={"/mnt/a": "s3://a"}), GraphSettings(aliases={"/mnt/a": "s3://b"})
    >>> sorted(starts_of_respelt_ids(old, new, "shop"))
    ['file:///mnt/a', 's3://a', 'unresolved://shop/']
    """
    before, after = (_spell_aliases(tuple(one.aliases.items()), source, old.bases.get(source)) for one in (old, new))
    changed = set(before) ^ set(after)
    prefixes = {prefix for prefix, _ in changed}
    followed: set[tuple[str, str]] = set()
    while onward := {alias for alias in before if any(_overlap(alias[0], one) for one in prefixes)} - followed:
        followed |= onward
        prefixes.update(*onward)
    is_literal = all(has_literal_part(prefix) and not holds_hidden(prefix) for prefix in prefixes)
    if not is_literal or not all(target.startswith(_PLAIN_PATHS) for _, target in followed):
        return {""}
    starts = {paths.without_partitions(prefix).rstrip("/") for prefix in prefixes}
    # A location with a variable in it is filed under its source, and one under Glue is spelt once more.
    starts |= {"arn:" for start in starts if start.startswith("arn:")}
    return starts | {f"{UNRESOLVED}{source}/"} if starts else starts


def _overlap(one: str, other: str) -> bool:
    return one.startswith(other.rstrip("/")) or other.startswith(one.rstrip("/"))


@lru_cache(maxsize=16_384)  # An ingest asks for each location when it checks a file, and again when it links it.
def _spell(location: str, source: str, base: str | None) -> str:
    """The usual spelling of a location, before aliases, and with its partitions."""
    location = with_usual_slashes(hide(scrub_location(location.strip())))
    if base:
        location = "./" + location.removeprefix(own) if location.startswith(own := f"{RELATIVE}{source}/") else location
    if "909" in location and (topic := _BROKERS.fullmatch(unquote(location))):
        location = f"kafka://{topic[1]}"
    if location.startswith((RELATIVE, FOREIGN)):
        return location.rstrip("/") if location.startswith(RELATIVE) else location
    if paths.is_absolute(location):
        return paths.file_id(location)
    if starts_hidden(location):  # It may turn out absolute, so no base applies.
        head, separator, rest = location.partition("://")
        return head + separator + paths.tidy(rest) if separator else paths.tidy(location)
    if match := paths.URL.fullmatch(location):
        scheme, has_authority, rest = match[1].lower(), bool(match[2]), match[3]
        if is_database_url(scheme, has_authority):
            return database_id(location)
        return f"table://{rest.lower()}" if scheme == "table" else paths.url_id(scheme, has_authority, rest)
    if base:
        return _spell(paths.join(base.strip(), location), source, None)
    return paths.join(RELATIVE + source, paths.tidy(location))


@lru_cache(maxsize=256)
def _spell_aliases(aliases: Aliases, source: str, base: str | None) -> Aliases:
    spelt = ((_spell(prefix, source, base), _spell(target, source, base)) for prefix, target in aliases)
    return tuple(sorted(spelt, key=lambda alias: (-len(alias[0]), alias)))


def _follow(dataset: str, aliases: Aliases) -> str:
    """Applies the longest alias until none is left. Aliases that form a loop all lead to its shortest member."""
    trail: dict[str, str] = {}
    while alias := next((alias for alias in aliases if lies_under(dataset, alias[0])), None):
        prefix, target = alias
        if len(target) >= len(prefix) and lies_under(dataset, target):
            break
        if prefix in trail:
            loop = list(trail.values())[list(trail).index(prefix) :]
            return min(loop, key=lambda member: (len(member), member))
        trail[prefix] = dataset
        rest = dataset[len(prefix) :]
        dataset = target + rest if rest.startswith(".") and target.startswith(_DOTTED) else _under(target, rest)
    return dataset


def _under(target: str, rest: str) -> str:
    return paths.join(target, rest[1:] if rest.startswith(("/", ".")) else rest)


def lies_under(dataset: str, prefix: str) -> bool:
    if not dataset.startswith(prefix):
        return False
    following = dataset[len(prefix) : len(prefix) + 1]
    in_name = dataset.startswith(_DOTTED) and (prefix.count("/") > 2 or dataset.count("/") == 2)
    return following in ("", "/") or prefix.endswith("/") or (following == "." and in_name)

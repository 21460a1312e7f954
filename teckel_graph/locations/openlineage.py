"""Dataset ids as OpenLineage's pairs of namespace and name, and back."""

from __future__ import annotations

from urllib.parse import quote, unquote

from teckel_graph.credentials import scrub_location
from teckel_graph.graph import GraphSettings
from teckel_graph.locations.ids import FOREIGN, UNRESOLVED, normalise
from teckel_graph.locations.paths import URL, join
from teckel_graph.locations.placeholders import is_unresolved

# Namespaces that are a bare word, with what their ids start with.
_BARE = {"file": "file://", "dbfs": "dbfs:", "hdfs": "hdfs://", "bigquery": "bigquery://", "table": "table://"}
_ROOTED = ("file", "dbfs", "hdfs")


def from_openlineage(namespace: str, name: str) -> str:
    """A namespace that names no store, such as `default`, gives `openlineage://default/<name>`."""
    namespace, name = scrub_location(namespace.strip()), scrub_location(name.strip())
    word = namespace.lower().rstrip(":/")
    if word in _BARE and "://" in name:
        location = name
    elif word in _BARE:
        location = _BARE[word] + ("/" if word in _ROOTED else "") + name.lstrip("/")
    elif URL.match(namespace):
        location = join(namespace, name.lstrip("/"))
    else:
        location = ""
    if is_unresolved(location) and not location.startswith(UNRESOLVED):
        location = ""
    return normalise(location, "", GraphSettings()) or f"{FOREIGN}{quote(namespace, safe='')}/{name}"


def to_openlineage(dataset_id: str) -> tuple[str, str]:
    if dataset_id.startswith(FOREIGN):
        namespace, _, name = dataset_id.removeprefix(FOREIGN).partition("/")
        return unquote(namespace), name
    for word, prefix in _BARE.items():
        if dataset_id.startswith(prefix + "/" if word in _ROOTED else prefix) and not dataset_id.startswith("dbfs://"):
            return word, dataset_id.removeprefix(prefix)
    scheme, separator, rest = dataset_id.partition("://") if "://" in dataset_id else ("", "", dataset_id)
    authority, _, name = rest.partition("/")
    if scheme == "snowflake":
        name = name.upper() if name.isascii() else name
    return scheme + separator + authority, f"/{name}" if scheme == "hdfs" or not name else name

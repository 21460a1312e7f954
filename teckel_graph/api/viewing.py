"""Functions that make something to look at. Opening it is left to the caller."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from teckel_graph.api.past import ask_at
from teckel_graph.api.store import Store, using
from teckel_graph.changelog.times import Moment
from teckel_graph.diagnostics import UsageError
from teckel_graph.file_io import atomic_write
from teckel_graph.results import Dated

if TYPE_CHECKING:
    from teckel_graph.store.database import Transaction
    from teckel_graph.store.queries import GraphQueries


class Page(Dated):
    """A lineage page that was written. `target` is the id that it opens at."""

    file: str
    target: str | None


class BrowserLink(TypedDict):
    """A link to Neo4j Browser, and what is needed to log in.

    `served` is false where `url` is Neo4j's hosted Browser. `files` are the style and the queries, if saved.
    """

    url: str
    served: bool
    uri: str
    username: str
    password_file: str | None
    files: list[str]


def view(
    target: str | None = None, *, store: Store | None = None, output: str | Path | None = None, at: Moment | None = None
) -> Page:
    """Writes the lineage page to `output`, or to a new temporary file.

    With a target, which may be a pipeline or a column, the page holds only the pipelines upstream and downstream of it.
    """
    import tempfile

    from teckel_graph.reports.page import Snapshot, file_page, snapshot
    from teckel_graph.reports.page.changes import recent_changes
    from teckel_graph.store import viewing
    from teckel_graph.store.targets import find_target

    if output is not None:
        _require_replaceable(Path(output))
    with using(store) as workspace:
        stale_after = workspace.settings.stale_after

        def ask(queries: GraphQueries) -> Snapshot:
            if target is None:
                found, part = None, viewing.whole_part(queries.whole_graph())
            else:
                found = find_target(queries, target)
                part = viewing.read_part(queries, {found.id, *viewing.pipelines_around(queries, found)})
            return snapshot(part, found, viewing.gaps_around(queries, part.nodes, stale_after))

        held, stamp = ask_at(workspace, at, ask)
        ids = [each["id"] for kind in ("nodes", "pipelines") for each in held["graph"][kind]]
        until = None if stamp is None else stamp["revision"]
        held["changes"] = workspace.database.read(lambda transaction: recent_changes(transaction, ids, until))
        held["at"] = stamp
    html = file_page(held).encode()
    if output is None:
        with tempfile.NamedTemporaryFile(prefix="lineage-", suffix=".html", delete=False) as file:
            output = file.name
    written: Page = {"file": _write(Path(output), html), "target": held["target"]}
    return written if stamp is None else {**written, "at": stamp}


def db_browser(target: str | None = None, *, store: Store | None = None, save: str | Path | None = None) -> BrowserLink:
    """A link to Neo4j Browser, with a query that draws the target. `save` is a folder for its style and queries."""
    from teckel_graph.connect import managed_server, remote_address
    from teckel_graph.local_neo4j.browser import browser_url
    from teckel_graph.store import browser
    from teckel_graph.store.cypher_queries import CypherQueries
    from teckel_graph.store.targets import find_target

    def prepare(transaction: Transaction) -> tuple[str, dict[str, bytes]]:
        found = None if target is None else find_target(CypherQueries(transaction), target)
        return browser.first_query(found), browser.imports(transaction, found) if save else {}

    with using(store) as workspace:
        remote = remote_address(workspace.settings, **workspace.server)
        managed = managed_server(workspace.settings)
        server = remote or managed.start()
        query, imports = workspace.database.read(prepare)
    files = [_write(Path(save, name), data) for name, data in imports.items()] if save else []
    return {
        "url": browser_url(server, query),
        "served": remote is None,
        "uri": remote.label if remote else server.uri,
        "username": server.username,
        "password_file": None if remote else str(managed.password_file),
        "files": files,
    }


def _require_replaceable(path: Path) -> None:
    """A slip such as `--output orders.yaml` must not cost the user a file."""
    from teckel_graph.reports.page import is_page

    try:
        is_other_file = path.is_file() and path.stat().st_size > 0 and not is_page(path)
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}. Choose another place.") from None
    if is_other_file:
        raise UsageError(f"{path} exists and is not a lineage page, so it is kept. Choose another name, or delete it.")


def _write(path: Path, data: bytes) -> str:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as file:
            file.write(data)
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}. Choose another place.") from None
    return str(path.absolute())

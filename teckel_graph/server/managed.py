"""One managed server, known by its folder. What only a start or a stop needs is imported then."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from teckel_graph.diagnostics import DatabaseUnavailable, UsageError
from teckel_graph.server import state
from teckel_graph.server.releases import DEFAULT_VERSION, RELEASES
from teckel_graph.server.state import Folder, RunningServer

HOME_VARIABLE = "TECKEL_GRAPH_HOME"
USUAL_PORTS = (7687, 7474)
_WAIT_SECONDS = 1800  # another command's first start includes its download


def server_home(environment: str | None = None) -> Path:
    """The folder of an environment's server. No environment's name collides with the folder for none."""
    if not (root := os.environ.get(HOME_VARIABLE)):
        from platformdirs import user_data_dir

        root = user_data_dir("teckel-graph", appauthor=False)
    return Path(root).expanduser() / (f"env-{environment}" if environment else "default")


class ManagedServer:
    """The server whose data is in `home`. `ports` are the preferred ones for Bolt and HTTP, where 0 is any."""

    def __init__(
        self,
        home: Path,
        version: str = DEFAULT_VERSION,
        *,
        ports: tuple[int, int] = USUAL_PORTS,
        neo4j_settings: Mapping[str, str] | None = None,
    ) -> None:
        if version not in RELEASES:
            raise UsageError(f"Neo4j {version} cannot be managed. Choose {' or '.join(RELEASES)}.")
        self.home = home.resolve()
        self._folder = Folder(self.home)
        self._release = RELEASES[version]
        self._ports = ports
        self._neo4j_settings = neo4j_settings or {}

    @property
    def password_file(self) -> Path:
        return self._folder.password_file

    @property
    def log_file(self) -> Path:
        return self._folder.log_file

    def status(self) -> RunningServer | None:
        """The server if it takes connections, else None. Starts nothing."""
        with self._system_errors():
            return state.running_server(self._folder)

    def start(self) -> RunningServer:
        """The running server, which is downloaded, set up and started as need be."""
        if running := self.status():
            return running
        with self._control():
            return self._start()

    def stop(self) -> bool:
        """Stop the server and keep its data. False if it was not running."""
        if not self.home.is_dir():
            return False
        from teckel_graph.server import process

        with self._control():
            return process.stop(self._folder)

    def _start(self) -> RunningServer:
        from teckel_graph.server import process

        # A server may be on its way up, left by a command that was killed.
        if not (process.await_ready(self._folder) and self.status()):
            process.stop(self._folder)
            process.start(self._folder, self._release, self._ports, self._neo4j_settings)
        if not (running := self.status()):
            raise DatabaseUnavailable(f"Neo4j ended just after it started. Its log is {self.log_file}.")
        return running

    @contextmanager
    def _control(self) -> Iterator[None]:
        """One command at a time starts, stops, dumps or loads."""
        from filelock import FileLock, Timeout

        with self._system_errors():
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                with FileLock(self._folder.control_lock, timeout=_WAIT_SECONDS):
                    yield
            except Timeout:
                raise DatabaseUnavailable(
                    f"Another command is still starting or stopping the Neo4j in {self.home}. End it and try again."
                ) from None

    @contextmanager
    def _system_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise DatabaseUnavailable(
                f"Cannot run the managed Neo4j: {error}. Check that path, its permissions and the free space; "
                f"{HOME_VARIABLE} moves the data and TECKEL_GRAPH_CACHE the download."
            ) from error

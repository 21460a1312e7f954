"""A managed server on a real file system that runs full. The tests are the steps of one story, and run in order."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

import teckel_graph
from teckel_graph import DatabaseUnavailable, connect
from teckel_graph.store.connection import Address, Connection
from teckel_graph.store.database import Database
from teckel_graph.store.disk import MEGABYTE, RESERVE
from tests.support.neo4j import address_of, private_server, run
from tests.support.pipelines import pipeline, reads, save, writes
from tests.support.product import cli, snapshot

# 60 MB, which is more than a preallocated transaction log of 32 MB would hold.
LARGE_WRITE = "UNWIND range(1, 600) AS number CREATE (:Ballast {text: $text + number})"
TEXT = "x" * 100_000


@pytest.fixture(scope="module")
def disk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("disk")
    command = ["mount", "-t", "tmpfs", "-o", "size=160m", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(command, capture_output=True).returncode:
        pytest.skip("a small file system cannot be mounted here; that needs Linux, and the right to mount a tmpfs")
    try:
        yield folder
    finally:
        try:
            private_server(folder / "default").stop()
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture
def server(disk, isolated_user, monkeypatch):
    """The server on that disk, as the one that commands use."""
    server = private_server(disk / "default")
    monkeypatch.setattr(connect, "managed_server", lambda settings: server)
    return server


@contextmanager
def leaving_free(disk, size):
    filler = disk / "filler"
    with filler.open("wb") as file:
        # A running server may take some of the space that was free a moment ago.
        for tries_left in reversed(range(5)):
            try:
                os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(disk).free - size)
                break
            except OSError:
                if not tries_left:
                    raise
    try:
        yield
    finally:
        filler.unlink()


def copy_job(name):
    return save(f"{name}.yaml", pipeline(name, reads("a", f"/{name}/in", tags=["pii"]), writes("a", f"/{name}/out")))


def test_a_server_is_not_started_on_a_full_disk(disk, server):
    with leaving_free(disk, 0):
        assert f"The disk {disk}," in cli("db", "start", code=3).err
    assert not server.home.joinpath("data").exists()


@pytest.mark.slow
def test_an_ingest_is_refused_and_questions_are_answered(disk, server):
    teckel_graph.ingest(copy_job("first"))
    with leaving_free(disk, 0):
        assert f"The disk {disk}," in cli("ingest", copy_job("second"), code=3).err
        assert teckel_graph.show("/first/out")["tags"] == ["pii"]
    assert len(teckel_graph.ingest("second.yaml")["added"]) == 1


def test_a_write_that_is_larger_than_the_free_space_is_refused(disk, server):
    running = server.start()
    with Connection(Address(running.uri, running.username, running.password, home=server.home)) as connection:
        database = Database(connection)
        with leaving_free(disk, RESERVE + 8 * MEGABYTE), pytest.raises(DatabaseUnavailable, match=str(disk)):
            database.write(lambda transaction: list(transaction.stream(LARGE_WRITE, text=TEXT * 2)), 10)
    assert run(address_of(running), "MATCH (n:Ballast) RETURN count(n)") == [[0]]


@pytest.mark.slow
def test_a_torn_log_is_repaired_with_all_that_was_committed(disk, server):
    teckel_graph.ingest(copy_job("third"))
    address = address_of(server.start())
    committed = snapshot(address, "%")
    # Another client checks no space, and nor did earlier releases.
    with leaving_free(disk, 8192), pytest.raises(DatabaseUnavailable, match="free space on its disk"):
        run(address, LARGE_WRITE.replace("600", "2"), text=TEXT)
    assert "db repair" in cli("ingest", copy_job("fourth"), code=3).err
    server.stop()
    log = "transactions/neo4j/neostore.transaction.db.0"
    torn = (server.home / "data" / log).read_bytes()
    with leaving_free(disk, 16 * MEGABYTE):
        assert f"The disk {disk}," in cli("db", "repair", code=3).err

    said = cli("db", "repair").out

    [kept] = server.home.glob("data.before-repair-*")
    assert str(kept) in said
    assert (kept / log).read_bytes() == torn
    assert list(server.home.glob("data/databases/neo4j/corrupted-*/*.zip")), "Neo4j found nothing to cut off"
    assert snapshot(address_of(server.status()), "%") == committed
    assert len(teckel_graph.ingest("fourth.yaml")["added"]) == 1
    cli("verify")

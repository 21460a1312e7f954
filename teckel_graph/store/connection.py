"""The way to a Neo4j server: its address, the driver, and the driver's errors put in the user's terms."""

from __future__ import annotations

import logging
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import neo4j
from neo4j import exceptions

from teckel_graph.diagnostics import DatabaseUnavailable, UsageError
from teckel_graph.store.disk import describe_disk

ALL_ROWS = -1  # as a `fetch_size`: in one round trip, and not in one for each thousand
_SCHEMES = ("bolt", "bolt+s", "bolt+ssc", "neo4j", "neo4j+s", "neo4j+ssc")
_BOLT_PORT = 7687
_CONNECT_SECONDS = 5.0
# A cluster needs some seconds to elect a leader. A single server that is down is reported sooner.
_RETRY_SECONDS = {"bolt": 2.0, "neo4j": 10.0}
_SILENT = "does not answer. Check the host and port, and any firewall on the way."
# How Neo4j fails once a commit could not be written. It then stays that way, or offline, until it is repaired.
_STORAGE_FAILURES = ("TransactionLogError", "TransactionCommitFailed", "TransactionStartFailed")

# Without a handler, Python prints each of the driver's retries.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


@dataclass(frozen=True, slots=True, repr=False)
class Address:
    """A server and how to log in. No password means no authentication, and no database the user's home database."""

    uri: str
    username: str = "neo4j"
    password: str | None = None
    database: str | None = None
    ca_file: Path | None = None
    password_hint: str = field(default="NEO4J_PASSWORD", compare=False)  # where the user sets the password
    home: Path | None = field(default=None, compare=False)  # the folder of a managed server

    @property
    def label(self) -> str:
        """The address as it may be shown: scheme, host, port and database."""
        scheme, rest = _split(self.uri)
        host = re.split(r"[/?#;\s]", rest)[0]
        server = f"{scheme}://{host}" if scheme else host
        return f"{server} (database {self.database})" if self.database else server

    def __repr__(self) -> str:
        return f"Address({self.label!r})"


class Connection:
    """A driver for one address. It connects at the first query, so wrap queries in `errors()`."""

    def __init__(self, address: Address, *, retry_seconds: float | None = None) -> None:
        self.address = address
        self.driver = _driver(address, retry_seconds)

    def session(self, read_only: bool = False, **options: Any) -> neo4j.Session:
        """A session that sees all that this connection wrote before, on whichever member of a cluster it runs."""
        return self.driver.session(
            database=self.address.database,
            default_access_mode=neo4j.READ_ACCESS if read_only else neo4j.WRITE_ACCESS,
            bookmark_manager=self.driver.execute_query_bookmark_manager,
            **options,
        )

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Raise `DatabaseUnavailable` for trouble with the server. A query's own errors pass through."""
        try:
            yield
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            if not (problem := _explain(error, self.address)):
                raise
            raise DatabaseUnavailable(f"Neo4j at {self.address.label} {problem}") from error

    def close(self) -> None:
        self.driver.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def endpoint(uri: str) -> tuple[str, str]:
    """What two URIs share if one's login may be sent to the other: host and port, and the kind of encryption."""
    scheme, rest = _split(uri)
    host = re.split(r"[/?#]", rest)[0].lower()
    return host if re.search(r":\d+$", host) else f"{host}:{_BOLT_PORT}", scheme.partition("+")[2]


def _split(uri: str) -> tuple[str, str]:
    """The scheme, and what follows any login. The login ends at the last `@`, whatever the password holds."""
    match = re.match(r"([a-z0-9+.-]+)://", uri.strip(), re.IGNORECASE)
    return (match[1].lower() if match else ""), uri.strip()[match.end() if match else 0 :].rpartition("@")[2]


def _driver(address: Address, retry_seconds: float | None) -> neo4j.Driver:
    scheme, rest = _split(address.uri)
    unusable = UsageError(
        f"'{address.label}' is not a usable Neo4j URI. Write SCHEME://HOST:PORT, with one of {', '.join(_SCHEMES)}."
    )
    match = re.fullmatch(r"(?:\[[\w:.%]+\]|[\w.-]+)(?::([0-9]{1,5}))?/?(?:\?.*)?", rest)
    if scheme not in _SCHEMES or not match or not 0 < int(match[1] or _BOLT_PORT) < 1 << 16:
        raise unusable
    protocol = scheme.partition("+")[0]
    security: dict[str, Any] = {}
    if scheme.endswith("+s"):
        # The driver takes a trust of one's own only with the plain scheme.
        scheme = protocol
        security["ssl_context"] = _trust_only(address.ca_file) if address.ca_file else trusted_authorities()
    elif address.ca_file:
        raise UsageError(f"A CA file has no effect on {address.label}. Use {protocol}+s:// to verify the server.")
    try:
        return neo4j.GraphDatabase.driver(
            f"{scheme}://{rest}",
            auth=(address.username, address.password) if address.password else None,
            telemetry_disabled=True,
            notifications_min_severity="OFF",
            connection_timeout=_CONNECT_SECONDS,
            connection_acquisition_timeout=2 * _CONNECT_SECONDS,
            max_transaction_retry_time=_RETRY_SECONDS[protocol] if retry_seconds is None else retry_seconds,
            **security,
        )
    except (exceptions.ConfigurationError, ValueError):
        raise unusable from None


def trusted_authorities() -> ssl.SSLContext:
    """Trusts the system's authorities, which hold a company's own, and certifi's, as Python on macOS may have none."""
    import certifi

    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context


def _trust_only(ca_file: Path) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        context.load_verify_locations(ca_file)
    except OSError as error:
        cause = "it holds no certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise UsageError(f"Cannot use the CA file {ca_file}: {cause}. Give the authority's PEM file.") from None
    return context


def _explain(error: Exception, address: Address) -> str | None:
    if isinstance(error, exceptions.Neo4jError):
        return _explain_refusal(error, address)
    if isinstance(error, exceptions.IncompleteCommit):
        return "went away during a commit, which is either whole or absent. Run the command again."
    if isinstance(error, exceptions.ConnectionAcquisitionTimeoutError):
        return _SILENT
    if isinstance(error, exceptions.ServiceUnavailable | exceptions.SessionExpired):
        return _explain_outage(error)
    if isinstance(error, exceptions.ConfigurationError):
        return f"cannot be used: {error} It must be Neo4j 5.26 or later."
    return None


def _explain_refusal(error: exceptions.Neo4jError, address: Address) -> str | None:
    code = error.code or ""
    name = code.rpartition(".")[2]
    detail = (error.message or code).partition("\n")[0].rstrip(". ")
    if name == "AuthenticationRateLimit":
        return f"refuses logins after too many wrong passwords. Check {address.password_hint}, and wait a few seconds."
    if name == "Unauthorized" and not address.password:
        return f"needs a password. Set {address.password_hint}."
    if name == "Unauthorized":
        return f"refused the user name or password. Check the user name, and {address.password_hint}."
    if name == "CredentialsExpired":
        return "wants the password changed first. Change it in Neo4j Browser or cypher-shell."
    if ".Security." in code:
        return f"denied access: {detail}. Use an account with that privilege."
    if name == "DatabaseNotFound":
        return "has no such database. Check NEO4J_DATABASE; Community Edition has only 'neo4j'."
    if problem := _explain_limit(name, detail, address):
        return problem
    if address.home and name in (*_STORAGE_FAILURES, "DatabaseUnavailable"):
        return (
            f"cannot use its store, as happens once its disk has been full. {describe_disk(address.home)}. "
            "Unless another command is stopping it, make sure that there is room, and run 'teckel-graph db repair'."
        )
    if name == "TransactionLogError":
        return "could not write its transaction log, so the write is undone. Check the free space on its disk."
    if name in ("NotALeader", "ForbiddenOnReadOnlyDatabase", "WriteOnReadOnlyAccessDatabase"):
        return "takes no writes. For a cluster, use a neo4j:// URI, which finds the leader."
    if name == "DatabaseUnavailable":
        return "has the database offline. Try again shortly; if it stays so, the server's debug.log has the cause."
    if isinstance(error, exceptions.TransientError) or name in ("Terminated", "LockClientStopped"):
        return f"could not finish: {detail}. Run the command again."
    if ".DatabaseError." in code:
        return f"failed: {detail}. See the server's log."
    return None


def is_too_heavy(error: BaseException) -> bool:
    """Whether the server refused a transaction for its memory or its time, so that a lighter one may pass."""
    code = (error.code or "") if isinstance(error, exceptions.Neo4jError) else ""
    return _is_out_of_memory(code) or "TransactionTimedOut" in code


def is_refused_write(error: BaseException | None) -> bool:
    """Whether the server refused a write for what it holds, as it would do again."""
    return isinstance(error, exceptions.Neo4jError) and (
        is_too_heavy(error) or (error.code or "").endswith(("TransactionHookFailed", "ConstraintValidationFailed"))
    )


def _is_out_of_memory(code: str) -> bool:
    return "OutOfMemory" in code or "MemoryLimit" in code


def _explain_limit(name: str, detail: str, address: Address) -> str | None:
    """A transaction met one of the server's limits. Only a managed server's are the user's to set through us."""
    if _is_out_of_memory(name):
        if address.home:
            return (
                "ran out of memory, and undid the transaction. Give it a larger heap: "
                "set TECKEL_GRAPH_HEAP (such as 8g) and run 'teckel-graph db stop'."
            )
        return (
            f"reached its memory limit, and undid the transaction: {detail}. "
            "Have that limit raised, or use a larger server."
        )
    if name.startswith("TransactionTimedOut"):
        return (
            "ended a transaction that passed its time limit, and undid it. "
            "Have db.transaction.timeout raised, or give the command less to do at once."
        )
    if name == "TransactionHookFailed":
        return (
            f"refused a commit, and undid it: {detail}. "
            "A hosted server does so when the store passes its quota of nodes or relationships."
        )
    return None


def _explain_outage(error: Exception) -> str:
    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return (
                f"has a certificate that is not trusted: {cause.verify_message.rstrip('.')}. "
                "Use the host name that it was made for, and give a private authority with --ca-file."
            )
    if any(isinstance(cause, TimeoutError) for cause in causes):
        return _SILENT
    text = " ".join(map(str, causes))
    if "looks like HTTP" in text:
        return "answers in HTTP. Use the Bolt port, usually 7687."
    if "Failed to establish encrypted connection" in text:
        return "did not accept TLS. If the server has none, drop '+s' from the URI's scheme."
    if "handshake" in text.lower():
        return "did not answer in Bolt. Check the port; if the server requires TLS, use bolt+s:// or neo4j+s://."
    if "defunct" in text:
        return "closed the connection. Check that it is running, and run the command again."
    return "cannot be reached. Check that it is running, and the host, port and scheme of the URI."


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    if error is not None:
        yield error
        if isinstance(error, BaseExceptionGroup):
            for member in error.exceptions:
                yield from _causes(member)
        yield from _causes(error.__cause__ or error.__context__)

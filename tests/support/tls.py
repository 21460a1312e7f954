"""A private Neo4j that takes only TLS, with a certificate from an authority that is made on the spot."""

from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import trustme
from cryptography.hazmat.primitives import serialization

from teckel_graph.store.connection import Address
from tests.support.neo4j import private_server

HOST = "127.0.0.1"


class TlsServer(NamedTuple):
    port: int
    password: str
    ca_file: Path

    def uri(self, scheme="neo4j+s"):
        return f"{scheme}://{HOST}:{self.port}"

    def address(self, scheme="neo4j+s"):
        return Address(self.uri(scheme), "neo4j", self.password, ca_file=self.ca_file)


@contextmanager
def tls_server(folder):
    """A `TlsServer` whose files are in `folder`. Its certificate is for 127.0.0.1 alone, and not for `localhost`."""
    certificates = folder / "certificates"
    certificates.mkdir(parents=True)
    ca_file = folder / "ca.pem"
    _issue(ca_file, certificates)
    policy = {
        "server.bolt.tls_level": "REQUIRED",
        "dbms.ssl.policy.bolt.enabled": "true",
        "dbms.ssl.policy.bolt.base_directory": str(certificates.resolve()),
        "dbms.ssl.policy.bolt.client_auth": "NONE",
    }
    server = private_server(folder / "server", **policy)
    try:
        running = server.start()
        yield TlsServer(int(running.uri.rpartition(":")[2]), running.password, ca_file)
    finally:
        server.stop()


def _issue(ca_file, certificates):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(ca_file)
    certificate = authority.issue_cert(HOST)
    certificate.cert_chain_pems[0].write_to_path(certificates / "public.crt")
    # Neo4j wants the key in PKCS #8.
    key = serialization.load_pem_private_key(certificate.private_key_pem.bytes(), password=None)
    (certificates / "private.key").write_bytes(
        key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )

"""What an ingest is compared with: the least that any tool must do, and the way that is easiest to write."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from neo4j import ManagedTransaction, Session

from benchmarks.timing import seconds
from teckel_graph.graph import LABELS
from teckel_graph.store.journal import BATCH_ROWS

_SAMPLE = 1_000


@dataclass(slots=True)
class Rows:
    """All that a store holds: nodes by their labels, and edges by (label, type, label)."""

    nodes: dict[str, list[Any]]
    edges: dict[tuple[str, str, str], list[Any]]

    @property
    def size(self) -> tuple[int, int]:
        return sum(map(len, self.nodes.values())), sum(map(len, self.edges.values()))


def read_rows(session: Session) -> Rows:
    rows = Rows(defaultdict(list), defaultdict(list))
    label_of = {}
    for labels, properties in session.run("MATCH (n) RETURN labels(n), properties(n)"):
        rows.nodes[":".join(sorted(labels))].append(properties)
        for label in set(labels).intersection(LABELS):
            label_of[properties["id"]] = label
    for start, kind, end, properties in session.run("MATCH (a)-[r]->(b) RETURN a.id, type(r), b.id, properties(r)"):
        rows.edges[label_of[start], kind, label_of[end]].append([start, end, properties])
    return rows


def wipe(session: Session) -> None:
    session.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 20000 ROWS").consume()


def load_yaml(folder: Path) -> None:
    for file in folder.rglob("*.yaml"):
        yaml.load(file.read_bytes(), yaml.CSafeLoader)


def create(session: Session, rows: Rows) -> None:
    """Bare batched CREATE, in one transaction."""

    def work(transaction: ManagedTransaction) -> None:
        for labels, nodes in rows.nodes.items():
            for batch in _batches(nodes):
                transaction.run(f"UNWIND $rows AS row CREATE (n:{labels}) SET n = row", rows=batch).consume()
        for (start, kind, end), edges in rows.edges.items():
            ends = f"MATCH (a:{start} {{id: row[0]}}) MATCH (b:{end} {{id: row[1]}})"
            for batch in _batches(edges):
                query = f"UNWIND $rows AS row {ends} CREATE (a)-[r:{kind}]->(b) SET r = row[2]"
                transaction.run(query, rows=batch).consume()

    session.execute_write(work)


def merge_row_by_row(session: Session, rows: Rows) -> float:
    """Seconds for all rows, at the rate of a sample of edges and their ends. Each MERGE commits by itself."""
    edges = random.Random(0).sample([(key, edge) for key, found in rows.edges.items() for edge in found], _SAMPLE)
    ends = {id_: label for (start, _, end), edge in edges for id_, label in ((edge[0], start), (edge[1], end))}
    properties = {node["id"]: node for labels, nodes in rows.nodes.items() if "Teckel" not in labels for node in nodes}

    def merge_nodes() -> None:
        for id_, label in ends.items():
            session.run(f"MERGE (n:{label} {{id: $id}}) SET n += $row", id=id_, row=properties[id_]).consume()

    def merge_edges() -> None:
        for (start, kind, end), (a, b, row) in edges:
            query = f"MATCH (a:{start} {{id: $a}}) MATCH (b:{end} {{id: $b}}) MERGE (a)-[r:{kind}]->(b) SET r += $row"
            session.run(query, a=a, b=b, row=row).consume()

    for _ in range(2):  # the first round plans the queries
        wipe(session)
        node_rate, edge_rate = seconds(merge_nodes) / len(ends), seconds(merge_edges) / len(edges)
    return node_rate * rows.size[0] + edge_rate * rows.size[1]


def _batches(rows: list[Any]) -> Iterator[list[Any]]:
    return (rows[start : start + BATCH_ROWS] for start in range(0, len(rows), BATCH_ROWS))

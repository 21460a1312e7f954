"""What belongs to a pipeline, for the exports that go pipeline by pipeline."""

from teckel_graph.graph import DECLARES, DECLARES_TABLE, DEPENDS_ON, Graph, Node


def members_of(graph: Graph, pipeline: Node) -> set[str]:
    """The pipeline, what it declares, their datasets, and the unresolved references that they read."""
    members = {pipeline.id, *pipeline.targets(DECLARES_TABLE)}
    for id_ in pipeline.targets(DECLARES):
        waits_for = (read for read in graph[id_].targets(DEPENDS_ON) if graph[read].properties["type"] == "unresolved")
        members.update([id_], graph[id_].properties.get("datasets", ()), waits_for)
    return members


def declared_by(graph: Graph, pipeline: Node, type: str) -> list[Node]:
    """A pipeline's nodes of one `type`, sorted by id."""
    return [graph[id_] for id_ in sorted(pipeline.targets(DECLARES)) if graph[id_].properties["type"] == type]

"""Finds the steps that name a column, so that a report can point at them and not at their input."""

from __future__ import annotations

import re
from collections.abc import Iterator

from teckel_graph.graph import COLUMN, DERIVED_FROM, PIPELINE, USES, Node, definition_of, owner_of
from teckel_graph.questions.columns import declared_tags
from teckel_graph.sql import parse_expression, parse_query
from teckel_graph.store.graph_reader import read_nodes
from teckel_graph.store.view import StoreView
from teckel_graph.traversal.origins import bare_name
from teckel_graph.traversal.search import search


def users_of(view: StoreView, asset: Node, column: Node) -> list[Node]:
    """The first steps that name an input's column. If none does, the input or an output may declare it."""
    if asset.properties["type"] != "input":
        return [asset]
    steps = _steps_naming(view, asset, column)
    if steps or not _is_only_its_tables(view, asset, column):
        return steps or [asset]
    # The table's declaration gave it to this input, which hands it on unread. Later pipelines may name it.
    users = []
    for copy in _copies(view, column):
        holder = view[owner_of(copy.id)]
        if holder.properties["type"] != "transformation":
            users += _steps_naming(view, holder, copy) or ([holder] if _is_mentioned(view, holder, copy) else [])
    return list({user.id: user for user in users}.values())


def _is_only_its_tables(view: StoreView, input_: Node, column: Node) -> bool:
    """Whether an input has a column only because the settings or a schema declare it for the table."""
    declared = {name.lower() for table in view.parents([input_]).values() for name in declared_tags(table)}
    return column.properties["name"].lower() in declared and not _is_mentioned(view, input_, column)


def _is_mentioned(view: StoreView, input_: Node, column: Node) -> bool:
    """Whether the text of a pipeline that has this input names the column."""
    ids = [place.pipeline for place in view.places([input_.id])[input_.id]]
    stored = read_nodes(view.transaction, (PIPELINE,), [id_ for id_ in ids if id_ not in view.overlay])
    edges = (edge for id_ in ids for edge in (view.overlay.get(id_) or stored[id_]).edges if edge.target == input_.id)
    name = column.properties["name"].lower()
    return any(name in (*e.properties.get("namedColumns", ()), *e.properties.get("bareColumns", ())) for e in edges)


def _copies(view: StoreView, column: Node) -> list[Node]:
    """The columns downstream that hold this one under its name."""

    def namesakes(id_: str) -> list[str]:
        readers = view.nodes(view.column_readers([id_])[id_]).values()
        return [node.id for node in readers if node.label == COLUMN and bare_name(node) == bare_name(column)]

    return list(view.nodes(search(namesakes(column.id), namesakes, view.column_readers)).values())


def _steps_naming(view: StoreView, asset: Node, column: Node) -> list[Node]:
    """The first steps after an asset that name one of its columns."""
    view.read_pipelines_of([asset.id])
    name, holders, users = bare_name(column), {column.id}, {}

    def passing(id_: str) -> Iterator[str]:
        for step in view.nodes(view.readers([id_])[id_]).values():
            if step.properties["type"] != "transformation":
                continue
            made = [own for own in view.nodes(step.own_column_ids()).values() if _points_at(own, holders)]
            holders.update(own.id for own in made if bare_name(own) == name)
            passes = not holders.isdisjoint(step.properties["columnIds"])
            if (passes or made or _points_at(step, holders)) and name in names_in(step):
                users[step.id] = step
            elif passes:
                yield step.id

    search([asset.id], passing)
    return list(users.values())


def _points_at(node: Node, columns: set[str]) -> bool:
    return any(edge.target in columns for edge in node.edges if edge.type in (DERIVED_FROM, USES))


def names_in(step: Node) -> Iterator[str]:
    """In lower case, all in a step's definition that may name a column: in `kind = 'email'`, that is only `kind`."""
    definition = definition_of(step)
    for text in _texts(definition):
        yield text.lower()
        if tree := parse_query(text, definition.get("dialect", "spark")) or parse_expression(text):
            yield from (node.name.lower() for node in tree.walk() if node.key == "identifier")
        else:
            yield from re.split(r"\W+", text.lower())


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        # The keys of these two are columns.
        yield from _texts([*value.values(), *value.get("mappings", ()), *value.get("set", ())])
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)

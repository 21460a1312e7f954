"""Who breaks, or may break, as columns go: those that name them, and those whose use of them cannot be seen."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from teckel_graph.checks.violations import listed
from teckel_graph.graph import (
    ASSET,
    COLUMN,
    DEPENDS_ON,
    DERIVED_FROM,
    EXPOSURE,
    UNKNOWN_COLUMNS,
    Edge,
    Node,
    definition_of,
    short_name,
)
from teckel_graph.model.operation_facts import ALLOW_MISSING_COLUMNS, PAIR_COLUMNS_BY_NAME, STACK_ROWS
from teckel_graph.review.column_users import names_in, users_of
from teckel_graph.review.comparison import BreakingChange, Comparison, breaks, may_break, name_of
from teckel_graph.review.schema_changes import ColumnChange, SchemaChanges, may_be_dropped
from teckel_graph.store.view import StoreView
from teckel_graph.traversal.origins import ANY, bare_name, feeders
from teckel_graph.traversal.search import search

_DROPS = ("dropped", "maybe_dropped", "dropped_by_some_writers")


def broken_columns(comparison: Comparison, schemas: SchemaChanges) -> Iterator[BreakingChange]:
    after = comparison.after
    reached = list(after.nodes(sorted(schemas.of)).values())
    after.parents(reached)
    after.nodes(id_ for node in reached for id_ in node.own_column_ids())
    yield from _named_columns(comparison, schemas, [node for node in reached if node.label == ASSET])
    for node in reached:
        if comparison.former(node.id) is None:
            continue
        if node.properties.get("operation") == "join":
            yield from _hidden_sides(comparison, node)
        by_parent = [schemas.of.get(parent, frozenset()) for parent in node.targets(DEPENDS_ON)]
        lost = describe_dropped(change for own in by_parent for change in own)
        if node.label == EXPOSURE and lost and not after.consumers(node):
            yield may_break(
                node.id, f"the exposure {name_of(node)} would lose {lost}, and does not say which columns it uses"
            )
        elif node.properties["type"] == "transformation":
            yield from _dropped_by_some_writers(node, by_parent)
            if lost and is_opaque(after, node):
                yield may_break(node.id, f"{name_of(node)} may use any column, and would lose {lost}")
            elif node.properties["operation"] in STACK_ROWS and _sources_disagree(node, by_parent):
                step = f"{node.properties['operation']} {name_of(node)}"
                yield may_break(node.id, f"the columns of only some sources of the {step} change")


def dropped_names(changes: Iterable[ColumnChange]) -> set[str]:
    return {change.name for change in changes if change.kind in _DROPS}


def describe_dropped(changes: Iterable[ColumnChange]) -> str:
    """The columns that these changes take or may take away, in words."""
    names = dropped_names(changes)
    return " and ".join(filter(None, [listed(names - {ANY}), "columns that no file names" if ANY in names else ""]))


def is_opaque(view: StoreView, step: Node) -> bool:
    """Whether a step reads or makes columns other than by name, as `custom` and SQL that does not parse do."""
    return step.properties.get("operation") == "custom" or any(
        edge.type == DERIVED_FROM
        and not edge.properties.get("byName")
        and UNKNOWN_COLUMNS in (column.label, edge.target_label)
        for column in view.nodes(step.own_column_ids()).values()
        for edge in column.edges
    )


def _named_columns(comparison: Comparison, schemas: SchemaChanges, assets: list[Node]) -> Iterator[BreakingChange]:
    before, after = comparison.before, comparison.after
    asked = [(asset, column) for asset in assets for column in _named_only_here(after, asset)]
    now = schemas.after.at_columns(column for _, column in asked)
    formers = {asset.id: comparison.former(asset.id) for asset, _ in asked}
    # A step's own schema need not keep what it reads.
    suppliers = {
        id_: [old] if old.properties["type"] == "input" else list(before.parents([old]).values())
        for id_, old in formers.items()
        if old
    }
    had = schemas.before.at_assets((old, [bare_name(c)]) for asset, c in asked for old in suppliers.get(asset.id, ()))
    for asset, column in asked:
        key, name, old = bare_name(column), column.properties["name"], formers[asset.id]
        was = frozenset().union(*(had[supplier.id, key] for supplier in suppliers.get(asset.id, ())))
        old_columns = before.nodes(old.own_column_ids()) if old else {}
        named_before = [c for c in old_columns.values() if bare_name(c) == key]
        is_sure = _is_sure(asset, column) or bool(was and old and any(_is_sure(old, c) for c in named_before))
        read = listed(feeders(after, asset) or asset.targets(DEPENDS_ON))
        if now[column.id] and may_be_dropped(was, now[column.id]):
            report, fate = may_break, "may no longer have"
        elif was and not now[column.id]:
            report, fate = (breaks if is_sure else may_break), "would lose"
        elif is_sure and not (now[column.id] or named_before):
            report, fate = breaks, "does not have"
        else:
            continue
        for user in users_of(after, asset, column):
            if user.properties["type"] != "transformation" and _is_left_to_checks(after, asset, column):
                continue
            reads = f"{name_of(user)} {'reads' if is_sure else 'may read'} the column {name}"
            yield report(user.id, f"{reads}, which {read} {fate}", name)


def _is_left_to_checks(view: StoreView, asset: Node, column: Node) -> bool:
    """Whether a check is why an input or output has a column. Then its severity says whether anything breaks."""
    copies = search([column.id], lambda id_: view.column_readers([id_])[id_], view.column_readers)
    namesakes = {node.id for node in view.nodes(copies).values() if bare_name(node) == bare_name(column)}
    checks = view.nodes(id_ for own in view.checks(namesakes).values() for id_ in own).values()
    is_sure = _is_sure(asset, column)
    return any(check.properties["stopsRun"] or not is_sure for check in checks)


def _named_only_here(view: StoreView, asset: Node) -> list[Node]:
    """The columns that exist only as this asset's pipeline names them: nothing that feeds it lists them."""
    columns = [column for column in view.nodes(asset.own_column_ids()).values() if column.label == COLUMN]
    if asset.properties["type"] != "input":
        return [column for column in columns if any(edge.properties.get("byName") for edge in column.edges)]
    if not feeders(view, asset):
        return []
    # A declared `address.zip` is a field, and goes with its struct.
    whole = (column for column in columns if "." not in column.properties["name"])
    return [column for column in whole if not any(map(_is_to_column, column.edges))]


def _is_to_column(edge: Edge) -> bool:
    return edge.type == DERIVED_FROM and edge.target_label == COLUMN


def _is_sure(asset: Node, column: Node) -> bool:
    """An unqualified name after a join may be the other side's."""
    return column.id not in asset.properties.get("assumedColumnIds", ())


def _dropped_by_some_writers(step: Node, by_parent: Collection[frozenset[ColumnChange]]) -> Iterator[BreakingChange]:
    """Another writer keeps the column in the graph, and selecting it leaves no edge, so the step's SQL is read."""
    changes = frozenset().union(*by_parent)
    for name in sorted({change.name for change in changes if change.kind == "dropped_by_some_writers"} - {ANY}):
        if name in names_in(step):
            message = f"{name_of(step)} reads the column {name}, which one of its table's writers would drop"
            yield breaks(step.id, message, name)


def _hidden_sides(comparison: Comparison, join: Node) -> Iterator[BreakingChange]:
    """The later steps that name a side of a join, as `b` in `b.id`, once `b` is joined as a semi or anti join."""
    after, old = comparison.after, comparison.former(join.id)
    if old is None or old.properties.get("operation") != "join":
        return
    hidden = _sides_that_only_filter(join) - _sides_that_only_filter(old)

    def later_steps(id_: str) -> list[str]:
        return [node.id for node in after.nodes(after.readers([id_])[id_]).values() if "definition" in node.properties]

    for step in after.nodes(search(later_steps(join.id), later_steps) if hidden else []).values():
        read = {parent.properties["name"].lower() for parent in after.parents([step]).values()}
        for name in sorted(hidden.intersection(names_in(step)) - read):
            yield may_break(step.id, f"{name_of(step)} names {name}, whose columns would not reach it", name)


def _sides_that_only_filter(join: Node) -> set[str]:
    sides = definition_of(join)["right"]
    return {short_name(side["name"]).lower() for side in sides if side.get("type") in ("left_semi", "left_anti")}


def _sources_disagree(step: Node, by_parent: Collection[frozenset[ColumnChange]]) -> bool:
    options = definition_of(step)
    ignored = {"to_compare"}
    if options.get("byName") or step.properties["operation"] in PAIR_COLUMNS_BY_NAME:
        ignored.add("reordered")
    if options.get("allowMissingColumns") or step.properties["operation"] in ALLOW_MISSING_COLUMNS:
        ignored.add("added")
    return len({frozenset(change for change in changes if change.kind not in ignored) for changes in by_parent}) > 1

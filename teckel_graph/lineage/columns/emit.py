"""Turns traced steps into finished schemas, nodes and edges, once every mention in the pipeline is known.

Columns of one step that share a name get distinct ones here: after a join of `a` and `b`, `id` and `id` become `a.id`
and `b.id`.

If each of 500 columns may come from any of 500 others, they share a source group: 1,000 edges, and not 250,000.
"""

from collections import Counter

from teckel_graph.graph import (
    COLUMN,
    DERIVED_FROM,
    UNKNOWN_COLUMNS,
    USES,
    Edge,
    Node,
    column_id,
    short_hash,
    source_group_id,
)
from teckel_graph.lineage.columns.dependence import (
    COPIED,
    FILTER,
    MAYBE_COMPUTED,
    MAYBE_COPIED,
    Dependence,
    edge_properties,
    either,
    through,
    uncertain,
)
from teckel_graph.lineage.columns.interface import (
    AssetColumn,
    AssetSchema,
    AssetUnknowns,
    PipelineTrace,
    StepToTrace,
    column_node,
)
from teckel_graph.lineage.columns.placement import StepTrace
from teckel_graph.lineage.columns.schema import (
    ColumnByName,
    ColumnNode,
    Source,
    SourceGroup,
    Sources,
    UnknownNode,
    UnknownView,
    add_source,
    add_sources,
    combined,
    ungrouped,
)
from teckel_graph.lineage.columns.type_rules import NULL
from teckel_graph.model.pipeline import Input, Output
from teckel_graph.sql.data_types import agreed_type

# Maps (target id, its label, kind of use) to (dependence, whether it is by name).
_PendingEdges = dict[tuple[str, str, str], tuple[Dependence, bool]]
# Up to so many columns, or sources, direct edges are few enough, and easier to read.
MOST_WITHOUT_GROUP = 8


def emit(steps: list[StepTrace], trace: PipelineTrace) -> None:
    """Adds the steps to `trace`. Each must come after those that it reads."""
    # A step that only chooses rows has the very columns and views of the one before it.
    schemas: dict[tuple[int, int], AssetSchema] = {}
    for traced in steps:
        schema, step = traced.schema, traced.step
        identity = (id(schema.columns), id(schema.views))
        finished, new = (schemas[identity], []) if identity in schemas else _finish_schema(traced)
        trace.schemas[step.id] = schemas[identity] = finished
        if traced.trusted_aliases:
            trace.trusted_aliases[step.id] = sorted(traced.trusted_aliases)
        has_edges = new or traced.needs or traced.uses or traced.own_views or traced.hiding_nodes
        if has_edges and not isinstance(step.declared, Input):
            writer = _NodeWriter(step.id, trace)
            writer.source_groups([node for _, node in new])
            for name, node in new:
                writer.column(name, node)
            writer.unknowns(traced)
            writer.asset(traced, finished)


def _finish_schema(traced: StepTrace) -> tuple[AssetSchema, list[tuple[str, ColumnNode]]]:
    """Returns the step's finished schema, and the nodes that belong to the step, with their names."""
    if traced.own_views:
        _inherit_mentions(traced)
    columns, new = _name_columns(traced)
    _set_excepted_names(traced, columns)
    nodes = map(_node_of, traced.schema.views)
    unknowns = {node.id: AssetUnknowns(node.id, node.excepted) for node in nodes}
    return AssetSchema(tuple(columns), tuple(unknowns.values())), new


def _inherit_mentions(traced: StepTrace) -> None:
    """Gives the step's own unknown sets the names that are mentioned upstream, and each name its sources."""
    for view in traced.own_views:
        mentioned = view.unknown.mentioned
        for parent in view.unknown.parents:
            for key, source in parent.view.unknown.mentioned.items():
                # A name that may be a flattened field stays unknown, and so depends on every struct.
                may_be_field = source.assumed and view.unknown.flattened and view.unknown.flattened[1] in key
                if key not in parent.view.hidden and key not in view.hidden and not may_be_field:
                    node = mentioned.get(key) or mentioned.setdefault(key, ColumnNode(source.name, {}, True))
                    node.name, node.assumed = min(node.name, source.name), node.assumed and source.assumed
    if len(traced.own_views) > 1 and isinstance(traced.step.declared, Output):
        # An output's unknown node excepts every name in its schema, so each open side answers for the undeclared ones.
        for key, node in [item for view in traced.own_views for item in view.unknown.mentioned.items()]:
            for view in traced.own_views:
                if key not in view.hidden and key not in view.unknown.mentioned:
                    view.unknown.mentioned[key] = ColumnNode(node.name, {}, True)
    for view in traced.own_views:
        for key, node in view.unknown.mentioned.items():
            add_sources(node.sources, view.unknown.shared_sources)
            for parent, sure in view.unknown.parents_with(key):
                if found := parent.view.unknown.mentioned.get(key):
                    add_source(node.sources, found, parent.dependence)
                elif parent.view.node and key not in parent.view.node.excepted:
                    dependence = parent.dependence if sure and not node.assumed else uncertain(parent.dependence)
                    add_source(node.sources, ColumnByName(parent.view.node, node.name), dependence)


def _name_columns(traced: StepTrace) -> tuple[list[AssetColumn], list[tuple[str, ColumnNode]]]:
    """Returns the step's columns under distinct names, and those of them whose nodes are new."""
    schema = traced.schema
    parts = [(column.key, column.node, column.qualifiers) for column in schema.columns if column.node]
    for view in schema.views:
        parts += [(node.name.lower(), node, view.qualifiers) for node in view.mentioned_nodes()]
    if len({part[0] for part in parts}) == len(parts):
        named = [(node.name, node) for _, node, _ in parts]
    else:
        labels: dict[tuple[str, ColumnNode], str] = {}
        for key, node, qualifiers in parts:
            labels.setdefault((key, node), qualifiers.label)
        named = _distinct_names(labels, traced.step)
    columns, new = [], []
    for name, node in named:
        if not node.id:
            node.id = column_id(traced.step.id, name)
            new.append((name, node))
        if node.listed is None or node.listed.name != name:
            node.listed = AssetColumn(name, node.id, node.assumed, _type_of(node))
        columns.append(node.listed)
    return columns, new


def _distinct_names(labels: dict[tuple[str, ColumnNode], str], step: StepToTrace) -> list[tuple[str, ColumnNode]]:
    """Tells columns of one name apart by their sides. New ones of which at most one surely exists are merged."""
    groups: dict[str, list[ColumnNode]] = {}
    for key, node in labels:
        groups.setdefault(key, []).append(node)
    sure = {key: [node for node in group if not node.assumed] for key, group in groups.items()}
    taken, named, plain = dict.fromkeys(groups, 0), [], []
    is_output = isinstance(step.declared, Output)
    for (key, node), label in labels.items():
        if not (group := groups.get(key)):
            continue
        if node is group[0]:
            ids = {other.id for other in group}
            if len(group) == 1 or (len(ids) == 1 and (node.id or len(sure[key]) <= 1)):
                named.append((node.name, _shared_node(groups.pop(key), sure[key], column_id(step.id, key))))
                continue
            if is_output:
                # A reader of the table may still ask for the plain name.
                is_one_source = all(other.sources == node.sources for other in group)
                plain.append((node.name, _merged_node(group, COPIED if is_one_source else MAYBE_COPIED, True)))
        keeps_name = not is_output and sure[key] == [node]
        named.append((node.name if keeps_name else _free_name(label, node.name, taken), node))
    return named + plain


def _shared_node(group: list[ColumnNode], sure: list[ColumnNode], new_id: str) -> ColumnNode:
    if len(group) == 1 or group[0].id:
        return (sure or group)[0]
    for node in group:
        node.id = new_id
    return _merged_node(group, COPIED, not sure)


def _merged_node(nodes: list[ColumnNode], dependence: Dependence, assumed: bool) -> ColumnNode:
    sources, data_type = combined([node.sources for node in nodes], dependence), agreed_type(map(_type_of, nodes))
    expression = next((node.expression for node in nodes if node.expression), None)
    return ColumnNode(nodes[0].name, sources, assumed, "", data_type, expression)


def _type_of(node: ColumnNode) -> str | None:
    """A column of bare NULLs has whatever type the engine or the table gives it."""
    return None if node.data_type == NULL else node.data_type


def _free_name(label: str, name: str, taken: dict[str, int]) -> str:
    """Returns an unused name that ends in `.<name>`. `taken` counts the numbers that each name has used up."""
    prefix = f"{label}." if label else ""
    free = prefix + name
    stem = free.lower()
    while free.lower() in taken:
        taken[stem] += 1
        free = f"{prefix}{taken[stem]}.{name}"
    taken[free.lower()] = 0
    return free


def _names_blocked_by(views: list[UnknownView]) -> frozenset[str]:
    """Returns the names that none of `views` lets through."""
    return frozenset.intersection(*[view.hidden | view.node.excepted for view in views if view.node])


def _set_excepted_names(traced: StepTrace, columns: list[AssetColumn]) -> None:
    for hider, views in traced.hiding_nodes:
        hider.excepted = _names_blocked_by(views)
    if not traced.own_views:
        return
    each = []
    for view in traced.own_views:
        unknown = view.unknown
        only_by_name = unknown.parents and not unknown.shared_sources and not unknown.flattened
        blocked = _names_blocked_by([parent.view for parent in unknown.parents]) if only_by_name else ()
        each.append(view.hidden.union(unknown.mentioned, blocked))
    excepted = frozenset.intersection(*each)
    if isinstance(traced.step.declared, Output):
        excepted = excepted.union(column.name.lower() for column in columns)
    _node_of(traced.own_views[0]).excepted = excepted


def _node_of(view: UnknownView) -> UnknownNode:
    assert view.node is not None, "only views of finished steps are emitted"
    return view.node


class _NodeWriter:
    """Writes one step's nodes, and remembers which columns they reach."""

    def __init__(self, step_id: str, trace: PipelineTrace) -> None:
        self.step_id = step_id
        self.trace = trace
        self.reached: set[Source] = set()
        self._group_ids: dict[tuple[Source, Dependence], str] = {}

    def source_groups(self, columns: list[ColumnNode]) -> None:
        """Writes a node for each large group that many of these columns depend on in the same way."""
        if len(columns) <= MOST_WITHOUT_GROUP:
            return
        ways = ((source, how) for node in columns for (source, _), how in node.sources.items())
        for (group, how), users in Counter(way for way in ways if isinstance(way[0], SourceGroup)).items():
            if users <= MOST_WITHOUT_GROUP:
                continue
            if len(pending := self._edges_to({(group, how.use_kind): how})) > MOST_WITHOUT_GROUP:
                id_ = self._group_ids[group, how] = source_group_id(self.step_id, len(self._group_ids) + 1)
                self.trace.nodes[id_] = Node(id_, UNKNOWN_COLUMNS, {"name": "*"}, _edges(pending))

    def column(self, name: str, node: ColumnNode) -> None:
        direct, groups = node.sources, []
        if ids := self._group_ids:
            groups = [ids[source, how] for (source, _), how in direct.items() if (source, how) in ids]
            direct = {key: how for key, how in direct.items() if (key[0], how) not in ids}
        pending = self._edges_to(direct, name)
        for group in groups:
            _add_edge(pending, group, UNKNOWN_COLUMNS, MAYBE_COPIED)
        self.trace.nodes[node.id] = column_node(node.id, name, _edges(pending), _type_of(node), node.expression)

    def unknowns(self, traced: StepTrace) -> None:
        for hider, views in traced.hiding_nodes:
            self._unknown_node(hider, {(_node_of(view).id, UNKNOWN_COLUMNS, ""): (COPIED, True) for view in views})
        if not traced.own_views:
            return
        shared_sources: Sources = {}
        for view in traced.own_views:
            add_sources(shared_sources, view.unknown.shared_sources)
            if view.unknown.flattened:
                add_sources(shared_sources, view.unknown.flattened[0].everything(MAYBE_COMPUTED))
        pending = self._edges_to(shared_sources)
        for view in traced.own_views:
            for parent in view.unknown.parents:
                _add_edge(pending, _node_of(parent.view).id, UNKNOWN_COLUMNS, parent.dependence, by_name=True)
        self._unknown_node(_node_of(traced.own_views[0]), pending)

    def asset(self, traced: StepTrace, finished: AssetSchema) -> None:
        """Writes the `USES` edges of the step itself."""
        pending = self._edges_to(traced.uses)
        # A step fails without a column that it names, even one that it only drops.
        unreached: Sources = {}
        passing = {column.id for column in finished.columns} if traced.needs else ()
        for (target, _), dependence in ungrouped(combined(traced.needs)).items():
            if target in self.reached or (isinstance(target, ColumnNode) and target.id in passing):
                continue
            if not isinstance(target, UnknownView):
                add_source(unreached, target, through(FILTER, dependence))
        for (target_id, label, _), (dependence, _) in self._edges_to(unreached).items():
            _add_edge(pending, target_id, label, dependence)
        if pending:
            self.trace.uses[self.step_id] = _edges(pending)

    def _unknown_node(self, node: UnknownNode, pending: _PendingEdges) -> None:
        self.trace.nodes[node.id] = AssetUnknowns(node.id, node.excepted).as_node(_edges(pending))

    def _edges_to(self, sources: Sources, name: str | None = None) -> _PendingEdges:
        pending: _PendingEdges = {}
        for (target, _), dependence in ungrouped(sources).items():
            if isinstance(target, ColumnNode):
                self.reached.add(target)
                _add_edge(pending, target.id, COLUMN, uncertain(dependence) if target.assumed else dependence)
            elif isinstance(target, UnknownView):
                for node in target.mentioned_nodes():
                    _add_edge(pending, node.id, COLUMN, uncertain(dependence) if node.assumed else dependence)
                _add_edge(pending, _node_of(target).id, UNKNOWN_COLUMNS, dependence)
            elif isinstance(target, ColumnByName):
                self.reached.add(target)
                if name and target.name.lower() == name.lower() and dependence in (COPIED, MAYBE_COPIED):
                    _add_edge(pending, target.node.id, UNKNOWN_COLUMNS, dependence, by_name=True)
                else:
                    _add_edge(pending, self._node_for_read(target), COLUMN, dependence)
        return pending

    def _node_for_read(self, named: ColumnByName) -> str:
        """Makes a node for a column that the step reads from another pipeline's unknown ones. No schema lists it."""
        identifier = f"{column_id(self.step_id, named.name)}@read.{short_hash(named.node.id)}"
        if identifier not in self.trace.nodes:
            edges = _edges({(named.node.id, UNKNOWN_COLUMNS, ""): (COPIED, True)})
            self.trace.nodes[identifier] = Node(identifier, COLUMN, {"name": named.name}, edges)
        return identifier


def _add_edge(pending: _PendingEdges, target: str, label: str, dependence: Dependence, by_name: bool = False) -> None:
    key = (target, label, dependence.use_kind)
    if known := pending.get(key):
        # Where one path is by name and one is not, the edge has to say the wider thing.
        dependence = either(known[0], dependence) if known[1] == by_name else uncertain(either(known[0], dependence))
        by_name = by_name and known[1]
    pending[key] = (dependence, by_name)


def _edges(pending: _PendingEdges) -> list[Edge]:
    return [
        Edge(USES if use_kind else DERIVED_FROM, target, label, edge_properties(*how))
        for (target, label, use_kind), how in sorted(pending.items())
    ]

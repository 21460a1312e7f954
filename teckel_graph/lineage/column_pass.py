"""The second pass: traces each pipeline's columns, and follows them into the pipelines that read them.

What is known of a schema only travels downstream. If only a reader names `email`, its column is derived by name from
the writer's `UnknownColumns` node. So no reader changes its writer's traced graph. A reader can tell the table's other
readers of a column, though (`mentions.py`).
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from teckel_graph.diagnostics import MissingColumn
from teckel_graph.graph import (
    COLUMN,
    DEPENDS_ON,
    HAS_COLUMN,
    HAS_UNKNOWN_COLUMNS,
    Edge,
    EdgeProperties,
    Graph,
    Node,
    column_id,
    owner_of,
    unknown_columns_id,
)
from teckel_graph.lineage.assets import LinkedAssets
from teckel_graph.lineage.boundary import Boundary
from teckel_graph.lineage.check_columns import name_checked_columns
from teckel_graph.lineage.columns import trace_columns
from teckel_graph.lineage.columns.input_types import reader_schema, with_types
from teckel_graph.lineage.columns.interface import (
    AssetColumn,
    AssetSchema,
    AssetUnknowns,
    PipelineTrace,
    StepToTrace,
    column_node,
)
from teckel_graph.lineage.mentions import ReaderMentions
from teckel_graph.lineage.names import NameDeclaration
from teckel_graph.lineage.order import components
from teckel_graph.lineage.properties import column_properties
from teckel_graph.lineage.tables import TableSchema
from teckel_graph.lineage.upstream_columns import UpstreamColumns, readable_columns, stored_schema, with_distinct_names
from teckel_graph.model.pipeline import Declared, Input

# Schemas on a cycle settle within a few rounds. The bound is for those that flip for ever, as a join's duplicates can.
_MOST_ROUNDS = 12
_NO_PROPERTIES: EdgeProperties = {}


class ColumnPass:
    """Adds columns to linked assets. `writers` gives the outputs that write each dataset, and `tables` its schema."""

    def __init__(
        self,
        linked: LinkedAssets,
        boundary: Boundary,
        writers: Mapping[str, Iterable[str]],
        tables: Mapping[str, TableSchema],
    ) -> None:
        self._linked, self._boundary, self._writers, self._tables = linked, boundary, writers, tables
        self._traces: dict[str, PipelineTrace] = {}
        self._stored_schemas: dict[str, AssetSchema] = {}
        self._unsettled: list[str] = []
        self.mentions = ReaderMentions(linked, boundary)

    def trace(self, reads: Mapping[str, set[str]], masking_functions: frozenset[str]) -> None:
        """Traces each pipeline after those that it `reads`, and those on a cycle until their schemas settle."""
        for members in components(reads):
            stale = set(members)
            for _ in range(_MOST_ROUNDS + len(members)):
                for pipeline in members:
                    if pipeline in stale:
                        stale.remove(pipeline)
                        if self._trace_pipeline(pipeline, masking_functions):
                            stale.update(reader for reader in members if pipeline in reads[reader])
                if not stale:
                    break
            self._unsettled += sorted(stale)

    def add_to_graph(self) -> None:
        graph = self._linked.graph
        for pipeline, trace in self._traces.items():
            self._linked.warnings[pipeline] += trace.diagnostics
            _attach(graph, trace.nodes.values())
            for asset in self._linked.declarations[pipeline]:
                if asset.kind == "exposure" or "columnIds" in graph[asset.id].properties:
                    continue
                if asset.kind == "input":
                    _attach(graph, self._input_nodes(asset))
                self._describe(graph[asset.id], trace)
        for pipeline in self._unsettled:
            declarations = self._linked.declarations[pipeline]
            text = "the columns on this pipeline's cycle never settle, so some of their lineage is uncertain"
            self._linked.warn(declarations[0], "E-X-COLUMNS", text, "select distinct column names after each join")
            for node in (*self._traces[pipeline].nodes.values(), *(graph[asset.id] for asset in declarations)):
                edges = {edge.key: edge for stale in node.edges for edge in self._redirected(stale)}
                node.edges = list(edges.values())

    def _redirected(self, edge: Edge) -> list[Edge]:
        """Replaces an edge to a column that only an earlier round had with uncertain ones to all of its asset's."""
        if edge.target in self._linked.graph or edge.target in self._boundary.nodes:
            return [edge]
        nodes = self.schema_for_readers(owner_of(edge.target)).nodes()
        properties = edge.properties | {"certain": False}
        properties.pop("byName", None)
        return [Edge(edge.type, id_, label, properties) for id_, label in nodes]

    def schema_of(self, asset: NameDeclaration) -> AssetSchema:
        """Returns the asset's schema as the pipeline of this declaration knows it."""
        if asset.pipeline.id in self._linked.declarations:
            trace = self._traces.get(asset.pipeline.id)
            return trace.schemas[asset.id] if trace else AssetSchema()
        if share := self._boundary.shares.get((asset.pipeline.id, asset.id)):
            assumed = share["assumedColumns"]
            columns = tuple(AssetColumn(name, column_id(asset.id, name), name in assumed) for name in share["columns"])
            unknown = AssetUnknowns(self._unknown_id(asset), frozenset(map(str.lower, share["columns"])))
            return AssetSchema(columns, () if self._is_closed(asset, columns) else (unknown,))
        return self._stored_schema(asset.id)

    def schema_for_readers(self, asset_id: str) -> AssetSchema:
        """Returns the schema as other pipelines see it: under its nodes' names, which are all that is stored."""
        declarations = self._linked.names.by_id.get(asset_id)
        if not declarations or asset_id not in self._linked.graph:
            return self._stored_schema(asset_id)
        schema = self.schema_of(declarations[0])
        if declarations[0].kind != "transformation" or not (trace := self._traces.get(declarations[0].pipeline.id)):
            return schema
        names = {c.id: trace.nodes[c.id].properties["name"] for c in schema.columns if c.id in trace.nodes}
        for holder in {owner_of(column.id) for column in schema.columns if column.id not in names}:
            for other in reversed(self._linked.names.by_id[holder]):
                names |= {column.id: column.name for column in self.schema_of(other).columns}
        return schema._replace(columns=tuple(column._replace(name=names[column.id]) for column in schema.columns))

    def _stored_schema(self, asset_id: str) -> AssetSchema:
        if asset_id not in self._stored_schemas:
            self._stored_schemas[asset_id] = stored_schema(self._boundary.nodes[asset_id], self._boundary.nodes)
        return self._stored_schemas[asset_id]

    def _trace_pipeline(self, pipeline: str, masking_functions: frozenset[str]) -> bool:
        """Traces one pipeline, and returns whether any of its schemas is new or has changed."""
        declarations = [asset for asset in self._linked.declarations[pipeline] if asset.kind != "exposure"]
        before = self._traces.get(pipeline)
        file = declarations[0].pipeline.file if declarations else ""
        steps = [self._step(asset) for asset in declarations]
        name_checked_columns(declarations, steps)
        trace = trace_columns(steps, masking_functions, file)
        inputs = (pair for pair in zip(declarations, steps, strict=True) if pair[0] in self.mentions.by_input)
        if settled := self.mentions.settle({asset: self._taken(asset, step, trace) for asset, step in inputs}):
            for step in steps:
                step.known += settled.get(step.id, ())
            trace = trace_columns(steps, masking_functions, file)
        self._traces[pipeline] = trace
        return before is None or before.schemas != trace.schemas

    def _taken(self, asset: NameDeclaration, step: StepToTrace, trace: PipelineTrace) -> list[AssetColumn]:
        """Returns the columns that steps took from an input's unknown ones, but for those that its writers all lack."""
        columns = list(trace.schemas[asset.id].columns[len(step.known) :])
        if columns and (written := self._upstream_schemas(asset)):
            upstream = UpstreamColumns(written)
            return [column for column in columns if upstream.edges_of(column.name)]
        return columns

    def _step(self, asset: NameDeclaration) -> StepToTrace:
        if asset.kind == "input":
            known = self._known_columns(asset)
            closed, unknown_id = self._is_closed(asset, known), self._unknown_id(asset)
            return StepToTrace(asset.id, asset.name, asset.declared, known=known, closed=closed, unknown_id=unknown_id)
        links = self._linked.links[asset]
        external = {
            reference: [layer for target in targets for layer in with_distinct_names(self.schema_for_readers(target))]
            for reference, targets in links.external.items()
        }
        return StepToTrace(asset.id, asset.name, asset.declared, links.local, external, self._table_columns(asset))

    def _table_columns(self, asset: NameDeclaration) -> tuple[AssetColumn, ...]:
        """Returns all columns of the table that an output writes, in order, or none if its schema is open."""
        tables = [table for dataset in asset.datasets if (table := self._tables.get(dataset)) and table.closed]
        if not tables:
            return ()
        return tuple(AssetColumn(column.name, column_id(asset.id, column.name)) for column in tables[0].columns)

    def _unknown_id(self, asset: NameDeclaration) -> str:
        is_shared = len(self._linked.names.by_id[asset.id]) > 1
        return unknown_columns_id(asset.id, asset.pipeline.id if is_shared else "")

    def _upstream_schemas(self, asset: NameDeclaration) -> list[AssetSchema]:
        upstream = {writer for dataset in asset.datasets for writer in self._writers[dataset]}
        upstream.update(*self._linked.links[asset].external.values())
        return [self.schema_for_readers(id_) for id_ in sorted(upstream)]

    def _declarations(self, asset_id: str) -> list[Declared]:
        """Returns all that declares an asset's columns. An input's tables come first, as they know the order."""
        own = self._linked.names.by_id[asset_id]
        datasets = own[0].datasets if own[0].kind == "input" else ()
        tables = [self._tables[dataset].for_readers() for dataset in datasets if dataset in self._tables]
        return tables + [one.declared for one in own]

    def _is_closed(self, asset: NameDeclaration, known: tuple[AssetColumn, ...]) -> bool:
        """Whether an input reads only closed tables. A column that they lack shows that they are out of date."""
        if isinstance(asset.declared, Input) and asset.declared.as_written:
            written = self._upstream_schemas(asset)
            if written and not any(schema.unknowns for schema in written):
                return True
        tables = [self._tables.get(dataset) for dataset in asset.datasets]
        if not tables or not all(table and table.closed and len(table.columns) == len(known) for table in tables):
            return False
        writers = {writer for dataset in asset.datasets for writer in self._writers[dataset]}
        return writers.union(asset.datasets).issuperset(self._linked.graph[asset.id].targets(DEPENDS_ON))

    def _known_columns(self, asset: NameDeclaration) -> tuple[AssetColumn, ...]:
        declarations = self._declarations(asset.id)
        writers = self._upstream_schemas(asset)
        found = [(column.name, False) for declared in declarations for column in declared.columns]
        found += [(name, False) for declared in declarations for name, _ in reader_schema(declared)]
        for schema in writers:
            found += [(column.name, column.assumed) for column in readable_columns(schema)]
        known: dict[str, AssetColumn] = {}
        for name, assumed in found:
            first = known.setdefault(name.lower(), AssetColumn(name, column_id(asset.id, name), assumed))
            if first.assumed and not assumed:
                known[name.lower()] = first._replace(assumed=False)
        return with_types(known.values(), declarations, writers)

    def _input_nodes(self, asset: NameDeclaration) -> Iterable[Node]:
        """Makes the column nodes of an input: all that any pipeline which declares it knows of."""
        written = self._upstream_schemas(asset)
        upstream = UpstreamColumns(written)
        types = {column.id: column.data_type for column in self.schema_of(asset).columns}
        schemas = [self.schema_of(one) for one in self._linked.names.by_id[asset.id]]
        certain = {column.id for schema in schemas for column in schema.columns if not column.assumed}
        nodes: Graph = {}
        for schema in schemas:
            for column in schema.columns:
                if column.id not in nodes:
                    edges = upstream.edges_of(column.name)
                    nodes[column.id] = column_node(column.id, column.name, edges, types.get(column.id))
                    if column.id not in certain:
                        nodes[column.id].properties["assumed"] = True
                    if written and not edges and not column.assumed:
                        self._warn_missing(asset, column.name)
            for unknown in schema.unknowns:
                nodes[unknown.id] = unknown.as_node(upstream.edges_of_unknowns())
        return nodes.values()

    def _warn_missing(self, asset: NameDeclaration, column: str) -> None:
        text = f"'{asset.name}' is read for column '{column}', which nothing that feeds it has"
        details = text, asset.pipeline.file, asset.declared.line, "check the columns that its producer writes"
        warning = MissingColumn("warning", "E-COL-001", *details, asset=asset.id, column=column)
        self._linked.warnings[asset.pipeline.id].append(warning)

    def _describe(self, asset: Node, trace: PipelineTrace) -> None:
        """Gives an asset its list of columns and its `USES` edges, and its declared columns their properties."""
        schema = self.schema_of(self._linked.names.by_id[asset.id][0])
        asset.edges += trace.uses.get(asset.id, ())
        asset.properties["columnIds"] = [id_ for id_, _ in schema.nodes()]
        if assumed := [column.id for column in schema.columns if column.assumed]:
            asset.properties["assumedColumnIds"] = assumed
        if aliases := trace.trusted_aliases.get(asset.id):
            asset.properties["trustedAliases"] = aliases
        declared_columns = defaultdict(list)
        for declared in self._declarations(asset.id):
            for column in declared.columns:
                declared_columns[column_id(asset.id, column.name)].append(column)
        for id_, columns in declared_columns.items():
            if node := self._linked.graph.get(id_):  # One that is declared only `if_present` may have none.
                node.properties = column_properties(columns) | node.properties


def _attach(graph: Graph, columns: Iterable[Node]) -> None:
    for node in columns:
        graph[node.id] = node
        edge_type = HAS_COLUMN if node.label == COLUMN else HAS_UNKNOWN_COLUMNS
        graph[owner_of(node.id)].edges.append(Edge(edge_type, node.id, node.label, _NO_PROPERTIES))

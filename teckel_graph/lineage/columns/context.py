"""What is at hand while one step is traced: the schemas that it reads, and what it has found so far."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from teckel_graph.diagnostics import Diagnostic, MissingColumn, did_you_mean
from teckel_graph.graph import short_name
from teckel_graph.lineage.columns.combine import as_side, one_of, union_by_name, unknown_columns
from teckel_graph.lineage.columns.dependence import COPIED, Dependence
from teckel_graph.lineage.columns.dialects import SqlDialect
from teckel_graph.lineage.columns.interface import AssetSchema, StepToTrace
from teckel_graph.lineage.columns.schema import Sources, StepSchema, add_sources, by_key, computed

# Looking for a near name is slow.
_MOST_HINTS = 10
_LONGEST_SHOWN = 120


@dataclass(slots=True)
class QualifierBits:
    """Gives each asset name and alias a bit, so that sets of qualifiers stay cheap in a long chain of steps."""

    exact: dict[str, int] = field(default_factory=dict)
    folded: dict[str, int] = field(default_factory=dict)
    hyphenated: list[str] = field(default_factory=list)

    def bit(self, name: str) -> int:
        if name not in self.exact:
            bit = self.exact[name] = 1 << len(self.exact)
            self.folded[name.lower()] = self.folded.get(name.lower(), 0) | bit
        return self.exact[name]

    def meanings(self, qualifier: str) -> list[int]:
        """Returns the bits that a qualifier may mean. `Orders` and `orders` are two assets, so exact case is first."""
        exact, folded = self.exact.get(qualifier, 0), self.folded.get(qualifier.lower(), 0)
        return [bits for bits in (exact, folded & ~exact) if bits]


@dataclass(slots=True)
class StepContext:
    """The state of tracing one step."""

    step: StepToTrace
    schemas: Mapping[str, StepSchema]
    names: QualifierBits
    masking: frozenset[str]
    file: str
    diagnostics: list[Diagnostic]
    trace_subquery: Callable[..., Sources]  # passed in, because queries and expressions contain each other
    dialect: SqlDialect
    uses: Sources = field(default_factory=dict)  # the columns that decide its rows
    needs: list[Sources] = field(default_factory=list)  # every column that the step names
    reads_external: bool = False
    missing: set[str] = field(default_factory=set)
    trusted_aliases: set[str] = field(default_factory=set)  # names taken for an alias, which an open schema may have

    def read(self, reference: str) -> StepSchema:
        """Returns the schema of an asset that the step reads, by its name or URN."""
        if reference in self.step.local:
            return self.schemas[self.step.local[reference]]
        self.reads_external = True
        schemas = [_external_schema(finished) for finished in self.step.external.get(reference, ())]
        if len(schemas) > 1:
            schemas = [union_by_name(schemas, allow_missing=True).unordered()]
        bit = self.names.bit(short_name(reference))
        schema = schemas[0] if schemas else StepSchema(views=(unknown_columns({}),))
        return replace(schema, bit=bit, upstream_bits=bit, layout=reference)

    def side(self, reference: str) -> StepSchema:
        """Returns the schema of an asset as one side of a join, so that its name qualifies its columns."""
        name = short_name(reference)
        return as_side(self.read(reference), self.names.bit(name), name)

    def use(self, sources: Sources, how: Dependence = COPIED) -> None:
        """Records that these columns filter, join, group or sort the step's rows."""
        add_sources(self.uses, sources, how)

    def warn_missing(self, name: str, schema: StepSchema, declared_at: int | None = None) -> None:
        """Warns, once for each name, that the step reads a column that `schema` lacks, or declares one on a line."""
        if name in self.missing:
            return
        self.missing.add(name)
        shown, verb = name[:_LONGEST_SHOWN], "reads" if declared_at is None else "declares"
        text = f"'{self.step.name}' {verb} the column '{shown}', which is not there"
        known = [column.name[:_LONGEST_SHOWN] for column in schema.columns if len(self.missing) <= _MOST_HINTS]
        remedy = did_you_mean(shown, known) or "check the name, and the steps that choose or drop columns"
        details = text, self.file, declared_at or self.step.declared.line, remedy
        if declared_at is None:
            self.diagnostics.append(MissingColumn("warning", "E-COL-001", *details, asset=self.step.id, column=name))
        else:
            self.diagnostics.append(Diagnostic("warning", "E-META-004", *details))


def _external_schema(finished: AssetSchema) -> StepSchema:
    """Returns the schema of another pipeline's asset, in which a join's `a.id` and `b.id` still answer to `id`."""
    schema = StepSchema.from_finished(finished, external=True)
    columns, plain = list(schema.columns), {column.key for column in schema.columns}
    for key, same_name in by_key(replace(c, key=c.key.rpartition(".")[2]) for c in columns if "." in c.key).items():
        if len(same_name) > 1 and key not in plain:
            columns.append(computed(key, one_of(key, same_name).sources, assumed=True))
    return StepSchema(tuple(columns), schema.views, ordered=not any(column.assumed for column in columns))

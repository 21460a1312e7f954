"""Finds the columns that a name or an expression means in a schema.

`a.b` may be a column with a dot in its name, the column `b` of the asset `a`, or the field `b` of the struct `a`. After
a join of two open schemas, a bare `b` may be from either side, so it depends on both, uncertainly.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from teckel_graph.lineage.columns.combine import one_of, unknown_columns
from teckel_graph.lineage.columns.context import StepContext
from teckel_graph.lineage.columns.dependence import COMPUTED, COPIED, MAYBE_COMPUTED, Dependence, through
from teckel_graph.lineage.columns.expressions import path_of, quote_names, read
from teckel_graph.lineage.columns.formulas import literal
from teckel_graph.lineage.columns.parsed import NamePath, ParsedExpression, reference
from teckel_graph.lineage.columns.schema import Sources, StepColumn, StepSchema, add_sources, combined, computed, merged
from teckel_graph.lineage.columns.type_rules import field_type
from teckel_graph.sql.data_types import fields_of

# Where a column's name is expected, `unit-price` and `Price (USD)` are names, and `year(day)` and `a + b` are not.
_EXPRESSION = re.compile(r"\w[(\[]|^\(|\s(?:[-+*/%<>=]|\|\||as|is|when)\s", re.IGNORECASE)
_ROLES = (attrgetter("side"), attrgetter("joined"), attrgetter("upstream"))


class NameMatch(NamedTuple):
    """The columns that a name may mean, and the part of the schema `within` which they were found. `fields` are the
    struct fields that follow the column's name. The name may instead be a field of one of `structs`."""

    candidates: list[StepColumn]
    within: StepSchema
    fields: NamePath = ()
    structs: Sequence[StepColumn] = ()


class TablesInScope(NamedTuple):
    """What a query may name in `FROM`: the assets that its step reads, and the CTEs so far, by their folded names."""

    assets: Mapping[str, StepSchema] = {}
    ctes: Mapping[str, StepSchema] = {}

    def with_cte(self, name: str, schema: StepSchema) -> TablesInScope:
        return TablesInScope(self.assets, {**self.ctes, name: schema})


NO_TABLES = TablesInScope()


class LateralAlias(NamedTuple):
    """A name that a query makes for its own clauses. Unless it `is_sure`, an undeclared column may have it too.

    One that `is_reserved`, as `window` is, wins even over such a column.
    """

    column: StepColumn
    is_sure: bool
    is_reserved: bool = False


@dataclass(slots=True)
class NameScope:
    """The columns and tables that can be named at one place in a step."""

    context: StepContext
    schema: StepSchema
    outer: NameScope | None = None  # the scope of an enclosing query
    tables: TablesInScope = NO_TABLES  # what a subquery may name
    correlated: bool = False  # an undeclared name may be the outer query's as well as this one's
    aliases: Mapping[str, LateralAlias] = field(default_factory=dict)  # earlier items of the select list

    def parse(self, text: str, aggregating: bool = False) -> ParsedExpression:
        """Parses an expression. After a grouping, `sum(amount)` is the column of that name, unless `aggregating`."""
        if text.isidentifier():
            return read(text, self.context.masking)
        if not aggregating and self.schema.declares(text.lower()) and path_of(text) is None:
            return reference((text,))
        if "-" in text:
            text = quote_names(text, self.context.names.hyphenated)
        parsed = read(text, self.context.masking)
        if not aggregating and parsed.aggregates and not parsed.aliased and parsed.names:
            return reference(parsed.names) if self.schema.declares(parsed.names[0].lower()) else parsed
        return parsed

    def parse_name(self, text: str) -> ParsedExpression:
        """Parses text in a place that takes a column's name, which needs no backticks there."""
        if path := path_of(text):
            return reference(path)
        if _EXPRESSION.search(text):
            return self.parse(text)
        return reference(tuple(text.split(".")) if all(text.split(".")) and ". " not in text else (text,))

    def expression(self, text: str, how: Dependence = COPIED) -> Sources:
        return self.sources(self.parse(text), how)

    def named(self, texts: Iterable[str], how: Dependence) -> Sources:
        """Returns the sources of a list of column names, such as the keys of a grouping."""
        return combined(self.sources(self.parse_name(text), how) for text in texts)

    def over(self, schema: StepSchema, correlated: bool = False) -> NameScope:
        """Returns a scope with the same surroundings and other columns."""
        return NameScope(self.context, schema, self.outer, self.tables, correlated, self.aliases)

    def sources(
        self, parsed: ParsedExpression, how: Dependence = COPIED, named: dict[NamePath, StepColumn] | None = None
    ) -> Sources:
        """Returns the sources of an expression, and adds the columns that it names to `named`."""
        named = {} if named is None else named
        sources: Sources = {}
        for path, dependence in parsed.references:
            column = named[path] = self.column(path)
            add_sources(sources, column.sources, dependence if how is COPIED else through(how, dependence))
        for path, dependence in parsed.possible:
            is_known = path[0].lower() in self.aliases or any(scope._knows(path) for scope in self._outwards())
            for column in [self.column(path)] if is_known else self._match(path, certain=False).candidates:
                add_sources(sources, column.sources, through(how, dependence))
        for path, dependence in parsed.stars:
            schemas = [self.star(path)] if path else [scope.schema for scope in self._outwards()]
            for schema in schemas:
                add_sources(sources, schema.everything(through(how, dependence)))
        for query, dependence in parsed.subqueries:
            add_sources(sources, self.context.trace_subquery(query, self), through(how, dependence))
        return sources

    def column(self, path: NamePath) -> StepColumn:
        """Returns the column that a name means, and records that the step needs it."""
        if self.context.dialect.has_row_values and len(path) == 1 and self._may_be_row(path[0]):
            plain = merged(path[0], self.schema.candidates(path[0], certain=False))
            return computed(path[0], add_sources(plain.sources, self.star(path).everything(MAYBE_COMPUTED)))
        candidates, _, fields, structs = self._lookup(path)
        if structs:
            candidates = candidates + [field_of(struct, path[1:]) for struct in structs]
        if not candidates:
            return self._missing(path)
        column = one_of(candidates[0].name, candidates)
        self.context.needs.append(column.sources)
        return field_of(column, fields) if fields else column

    def star(self, qualifier: NamePath) -> StepSchema:
        """Returns the columns of `*`, `orders.*` or `address.*`."""
        if not qualifier:
            return self.schema
        for scope in self._outwards():
            for part, near in scope._parts(qualifier[-1]):
                if near or not scope.schema.declares(qualifier[0].lower()):
                    return part
        struct = self.column(qualifier)
        names = [field.name for field in struct.fields] or [name for name, _ in fields_of(struct.data_type)]
        if names:
            return StepSchema(tuple(field_of(struct, (name,)) for name in names))
        return StepSchema(views=(unknown_columns(add_sources({}, struct.sources, COMPUTED)),))

    def with_listed(self, path: NamePath, certain: bool = True) -> tuple[StepSchema, list[StepColumn]]:
        """Returns the schema with the columns that `path` means listed as if declared, and those columns."""
        match = self._match(path, certain)
        schema = self.schema
        new = [column for column in match.candidates if column not in schema.columns]
        if not new:
            return self.schema, match.candidates
        sought = {id(view) for view in match.within.views}
        views = [view.hiding([new[0].key]) if id(view) in sought else view for view in self.schema.views]
        return schema.with_columns((*schema.columns, *new), views).with_layout(schema.layout), match.candidates

    def require(self, name: str | NamePath) -> tuple[StepSchema, list[StepColumn]]:
        """Does as `with_listed` for a column that the step needs, and warns if it is missing. In a name given as text,
        a dot that follows no qualifier is part of the name."""
        path = self._whole(name) if isinstance(name, str) else name
        schema, columns = self.with_listed(path)
        if not columns:
            self.context.warn_missing(".".join(path), self.schema)
        self.context.needs += [column.sources for column in columns]
        return schema, columns

    def drop(self, name: str | NamePath) -> StepSchema:
        path = self._whole(name) if isinstance(name, str) else name
        schema, columns = self.require(path)
        if columns and columns[0].key not in (path[-1].lower(), ".".join(path).lower()):
            # `* EXCEPT (address.zip)` leaves the struct.
            formula = f"drop_fields({columns[0].formula}, {literal(path[-1])})"
            return replaced(schema, columns, [merged(columns[0].name, columns, COMPUTED).defined(formula, None)])
        return replaced(schema, columns, [])

    def _may_be_row(self, name: str) -> bool:
        """Whether a name may stand for a table's whole row, as `t` does in `SELECT to_json(t) FROM t`."""
        return self.qualifies(name) and not any(scope.schema.declares(name.lower()) for scope in self._outwards())

    def _missing(self, path: NamePath) -> StepColumn:
        """Warns of a missing column. It may be one without an alias, which Spark names otherwise than we do."""
        self.context.warn_missing(".".join(path), self.schema)
        unnamed = [c for c in self.schema.columns if not c.key.isidentifier() and not path[0].isidentifier()]
        return computed(path[-1], StepSchema(tuple(unnamed)).everything(MAYBE_COMPUTED))

    def _outwards(self) -> Iterator[NameScope]:
        scope: NameScope | None = self
        while scope:
            yield scope
            scope = scope.outer

    def _whole(self, text: str) -> NamePath:
        path = path_of(text) or tuple(text.split(".", 1))
        is_qualified = len(path) == 2 and any(self._parts(path[0]))
        return path if len(path) == 1 or is_qualified else (text,)

    def _lookup(self, path: NamePath) -> NameMatch:
        """Looks for a name among the aliases, in this scope, and in those of enclosing queries."""
        key = path[0].lower()
        if key in self.aliases and not self._knows(path):
            alias = self.aliases[key]
            if alias.is_sure and not alias.is_reserved and any(key not in view.hidden for view in self.schema.views):
                self.context.trusted_aliases.add(key)
            namesakes = [] if alias.is_sure else self._match(path, certain=False).candidates
            return NameMatch([alias.column, *namesakes], self.schema, path[1:])
        if self.outer is None or self._knows(path):
            match = self._match(path)
            return match if match.candidates or self.outer is None else self.outer._lookup(path)
        if not self.schema.views or (len(path) > 1 and self.outer.qualifies(path[0])):
            return self.outer._lookup(path)
        if self.correlated or any(scope._knows(path) for scope in self.outer._outwards()):
            theirs = [c for scope in self.outer._outwards() for c in scope._match(path, certain=False).candidates]
            own = self._match(path, certain=not theirs)
            return own._replace(candidates=own.candidates + theirs)
        return self._match(path)

    def _knows(self, path: NamePath) -> bool:
        return bool(self.schema.called(path[0].lower())) or (len(path) > 1 and any(self._parts(path[0])))

    def qualifies(self, name: str) -> bool:
        return any(self._parts(name)) or (self.outer is not None and self.outer.qualifies(name))

    def is_side(self, name: str) -> bool:
        bit = self.context.names.exact.get(name, 0)
        return any(qualifiers.side & bit for qualifiers in self.schema.qualifiers())

    def _match(self, path: NamePath, certain: bool = True) -> NameMatch:
        """Looks for a name in this scope alone."""
        schema, case_matters = self.schema, self.context.dialect.case_matters
        if len(path) == 1:
            return NameMatch(schema.candidates(path[0], certain, case_matters), schema)
        dotted = ".".join(path)
        is_struct = schema.declares(path[0].lower())
        if schema.called(dotted.lower()):
            structs = schema.candidates(path[0]) if is_struct else []
            return NameMatch(schema.candidates(dotted, certain), schema, (), structs)
        # A table may be written with its database: `db.orders.id`.
        for start in range(1 if is_struct else min(3, len(path) - 1)):
            name = path[start + 1]
            for part, near in self._parts(path[start]):
                if is_struct and not (near and part.declares(name.lower())):
                    # The asset's column would win, and an open asset may have one.
                    if near and (candidates := part.candidates(name, certain=False)):
                        return NameMatch(candidates, part, (), schema.candidates(path[0]))
                    continue
                if start and not near:
                    continue
                if candidates := part.candidates(name, certain, case_matters):
                    return NameMatch(candidates, part, path[start + 2 :])
                if near:
                    return NameMatch([], part)
        if candidates := schema.candidates(path[0], certain):
            return NameMatch(candidates, schema, path[1:])
        # A step between may have rebuilt the columns of the asset that the qualifier names.
        if self.context.names.meanings(path[0]) and self.outer is None and schema.bit:
            return NameMatch(schema.candidates(path[1], certain), schema, path[2:])
        return NameMatch([], schema)

    def _parts(self, qualifier: str) -> Iterator[tuple[StepSchema, bool]]:
        """Yields the parts of the schema that `qualifier` may mean, best first, each with whether it is direct."""
        schema = self.schema
        for bits in self.context.names.meanings(qualifier):
            if schema.bit & bits:
                yield schema, True
            for role in _ROLES:
                part = schema.qualified_by(role, bits)
                if part.columns or part.views:
                    yield part, role is _ROLES[0]
            if schema.upstream_bits & bits:
                yield schema, False


def field_of(struct: StepColumn, fields: NamePath) -> StepColumn:
    """Returns the column that `address.geo.lat` makes of the column `address`."""
    for name in fields:
        known = [field for field in struct.fields if field.key == name.lower()]
        struct = merged(name, known) if len(known) == 1 else struct.part(name, field_type(struct.data_type, [name]))
    return struct


def replaced(schema: StepSchema, old: list[StepColumn], new: list[StepColumn]) -> StepSchema:
    """Returns the schema with the columns `new` in the place of `old`."""
    kept = [column for column in schema.columns if column not in old]
    place = min([schema.columns.index(column) for column in old if column in schema.columns], default=len(kept))
    return schema.with_columns([*kept[:place], *new, *kept[place:]], schema.views)

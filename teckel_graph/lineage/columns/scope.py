"""Resolves names and expressions against a schema."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from teckel_graph.lineage.columns.context import Context
from teckel_graph.lineage.columns.dependence import COMPUTED, COPIED, MAYBE_COMPUTED, Dependence, through
from teckel_graph.lineage.columns.expressions import path_of, quote_names, read
from teckel_graph.lineage.columns.reading import Path, Reading, reference
from teckel_graph.lineage.columns.relations import listed, one_of
from teckel_graph.lineage.columns.rests import opaque
from teckel_graph.lineage.columns.schema import Column, Schema, Sources, View, add_sources, computed, merged

# Where a column's name is expected, `unit-price` and `Price (USD)` are names, and `year(day)` and `a + b` are not.
_EXPRESSION = re.compile(r"\w[(\[]|^\(|\s(?:[-+*/%<>=]|\|\||as|is|when)\s", re.IGNORECASE)
_ROLES = (attrgetter("side"), attrgetter("joined"), attrgetter("upstream"))


class Match(NamedTuple):
    """The columns that a path may mean, the part of the schema that they were sought in, and the struct fields that
    follow the column's name. It may instead be a field of one of `structs`."""

    candidates: list[Column]
    within: Schema
    fields: Path = ()
    structs: Sequence[Column] = ()


@dataclass(slots=True)
class Scope:
    """`outer` is the scope of an enclosing query, and `tables` holds the schemas that a subquery may name.

    An undeclared name in an open subquery is its own, unless `correlated`: then it may as well be the outer query's.
    `aliases` are earlier items of a select list, which a name means unless the schema has such a column.
    """

    context: Context
    schema: Schema
    outer: Scope | None = None
    tables: Mapping[str, Schema] = field(default_factory=dict)
    correlated: bool = False
    aliases: Mapping[str, Column] = field(default_factory=dict)

    def reading(self, text: str, aggregating: bool = False) -> Reading:
        """A column may be named like an expression: `sum(amount)` after a `group` is that column, unless this step
        is `aggregating`."""
        if text.isidentifier():
            return read(text, self.context.masking)
        if not aggregating and self.schema.declares(text.lower()) and path_of(text) is None:
            return reference((text,))
        if "-" in text:
            text = quote_names(text, self.context.names.hyphenated)
        reading = read(text, self.context.masking)
        if not aggregating and reading.aggregates and not reading.aliased and reading.names:
            return reference(reading.names) if self.schema.declares(reading.names[0].lower()) else reading
        return reading

    def name_reading(self, text: str) -> Reading:
        """For a place that takes a column's name, which needs no backticks there."""
        if path := path_of(text):
            return reference(path)
        if _EXPRESSION.search(text):
            return self.reading(text)
        return reference(tuple(text.split(".")) if all(text.split(".")) and ". " not in text else (text,))

    def expression(self, text: str, how: Dependence = COPIED) -> Sources:
        return self.sources(self.reading(text), how)

    def named(self, texts: Iterable[str], how: Dependence) -> Sources:
        sources: Sources = {}
        for text in texts:
            add_sources(sources, self.sources(self.name_reading(text), how))
        return sources

    def over(self, schema: Schema, correlated: bool = False) -> Scope:
        """The same surroundings, with other columns."""
        return Scope(self.context, schema, self.outer, self.tables, correlated, self.aliases)

    def sources(self, reading: Reading, how: Dependence = COPIED) -> Sources:
        sources: Sources = {}
        for path, dependence in reading.references:
            add_sources(sources, self.column(path).sources, dependence if how is COPIED else through(how, dependence))
        for path, dependence in reading.stars:
            for schema in [self.star(path)] if path else [scope.schema for scope in self._outwards()]:
                add_sources(sources, schema.everything(through(how, dependence)))
        for query, dependence in reading.subqueries:
            from teckel_graph.lineage.columns.query import trace_subquery

            add_sources(sources, trace_subquery(query, self), through(how, dependence))
        return sources

    def project(self, reading: Reading) -> Schema:
        """The columns that one item of a select list makes."""
        item = self._item(reading)
        return Schema((item,)) if isinstance(item, Column) else item

    def _item(self, reading: Reading) -> Column | Schema:
        if reading.path is not None and reading.stars:
            schema = self.star(reading.path)
            for path in reading.excepted:
                schema = Scope(self.context, schema).drop(path)
            return schema
        if reading.path is not None and len(reading.names) == 1:
            column = self.column(reading.path)
            if reading.aliased and column.key != reading.names[0].lower():
                column = merged(reading.names[0], [column])
            return column.surely() if column.assumed and not column.slot else column
        sources = self.sources(reading)
        columns = tuple([computed(name, sources) for name in reading.names])
        return Schema(columns, (opaque(sources, columns),) if reading.more else ())

    def select(self, readings: Iterable[Reading]) -> Schema:
        items = listed([self._item(reading) for reading in readings])
        return Schema(items.columns, items.views, self.schema.name, self.schema.path, "", items.ordered)

    def column(self, path: Path) -> Column:
        fields: Path = ()
        if len(path) == 1 and self.outer is None and not self.aliases:
            candidates = self.schema.candidates(path[0])
        else:
            candidates, _, fields, structs = self._lookup(path)
            candidates = candidates + [merged(path[-1], [struct], COMPUTED) for struct in structs]
        if not candidates:
            return self._missing(path)
        column = candidates[0] if len(candidates) == 1 else one_of(candidates[0].name, candidates)
        self.context.needs.append(column.sources)
        return merged(path[-1], [column], COMPUTED) if fields else column

    def star(self, qualifier: Path) -> Schema:
        """`*`, `orders.*` or `address.*`. The fields of a struct are unknown."""
        if not qualifier:
            return self.schema
        for scope in self._outwards():
            for part, near in scope._parts(qualifier[-1]):
                if near or not scope.schema.declares(qualifier[0].lower()):
                    return part
        return Schema(views=(opaque(add_sources({}, self.column(qualifier).sources, COMPUTED)),))

    def pin(self, path: Path, certain: bool = True) -> tuple[Schema, list[Column]]:
        """The schema with the columns that `path` means listed in it, as if declared, and those columns."""
        match = self._match(path, certain)
        if not match.candidates:
            return self.schema, []
        schema = self.schema
        new = [column for column in match.candidates if column not in schema.columns]
        if not new:
            return self.schema, match.candidates
        sought = {id(view) for view in match.within.views}
        views = [view.hiding([new[0].key]) if id(view) in sought else view for view in self.schema.views]
        return schema.having((*schema.columns, *new), views).laid_out(schema.layout), match.candidates

    def take(self, name: str | Path) -> tuple[Schema, list[Column]]:
        """`pin`, for whole columns that the step needs: here a dot that follows no qualifier is part of the name."""
        path = self._whole(name) if isinstance(name, str) else name
        schema, columns = self.pin(path)
        if not columns:
            self.context.warn_missing(".".join(path), self.schema)
        self.context.needs += [column.sources for column in columns]
        return schema, columns

    def drop(self, name: str | Path) -> Schema:
        path = self._whole(name) if isinstance(name, str) else name
        schema, columns = self.take(path)
        if columns and columns[0].key not in (path[-1].lower(), ".".join(path).lower()):
            # `* EXCEPT (address.zip)` leaves the struct.
            return swapped(schema, columns, [merged(columns[0].name, columns, COMPUTED)])
        return swapped(schema, columns, [])

    def _missing(self, path: Path) -> Column:
        """Spark's name for an expression with no alias, such as `(a + 1)`, may not be the one that it has here."""
        self.context.warn_missing(".".join(path), self.schema)
        unnamed = [c for c in self.schema.columns if not c.key.isidentifier() and not path[0].isidentifier()]
        return computed(path[-1], merged("", unnamed, MAYBE_COMPUTED).sources)

    def _outwards(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer

    def _whole(self, text: str) -> Path:
        path = path_of(text) or tuple(text.split(".", 1))
        is_qualified = len(path) == 2 and any(self._parts(path[0]))
        return path if len(path) == 1 or is_qualified else (text,)

    def _lookup(self, path: Path) -> Match:
        key = path[0].lower()
        if key in self.aliases and not self._knows(path):
            own = self._match(path, certain=False)
            return Match([self.aliases[key], *own.candidates], self.schema, path[1:])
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

    def _knows(self, path: Path) -> bool:
        key = path[0].lower()
        return key in [column.key for column in self.schema.columns] or (len(path) > 1 and any(self._parts(path[0])))

    def qualifies(self, name: str) -> bool:
        return any(self._parts(name)) or (self.outer is not None and self.outer.qualifies(name))

    def is_side(self, name: str) -> bool:
        bit = self.context.names.exact.get(name, 0)
        parts: tuple[Column | View, ...] = (*self.schema.columns, *self.schema.views)
        return any(part.qualifiers.side & bit for part in parts)

    def _match(self, path: Path, certain: bool = True) -> Match:
        """`a.b` is a column of that very name, the column `b` of the asset `a`, or the field `b` of the column `a`."""
        schema = self.schema
        if len(path) == 1:
            return Match(schema.candidates(path[0], certain), schema)
        dotted = ".".join(path)
        is_struct = schema.declares(path[0].lower())
        if dotted.lower() in [column.key for column in schema.columns]:
            return Match(
                schema.candidates(dotted, certain), schema, (), schema.candidates(path[0]) if is_struct else ()
            )
        # A table may be written with its database: `db.orders.id`.
        for start in range(1 if is_struct else min(3, len(path) - 1)):
            name = path[start + 1]
            for part, near in self._parts(path[start]):
                if is_struct and not (near and part.declares(name.lower())):
                    # The asset's column would win, and an open asset may have one.
                    if near and (candidates := part.candidates(name, certain=False)):
                        return Match(candidates, part, (), schema.candidates(path[0]))
                    continue
                if start and not near:
                    continue
                if candidates := part.candidates(name, certain):
                    return Match(candidates, part, path[start + 2 :])
                if near:
                    return Match([], part)
        if candidates := schema.candidates(path[0], certain):
            return Match(candidates, schema, path[1:])
        # A step between may have rebuilt the columns of the asset that the qualifier names.
        if self.context.names.meanings(path[0]) and self.outer is None and schema.name:
            return Match(schema.candidates(path[1], certain), schema, path[2:])
        return Match([], schema)

    def _parts(self, qualifier: str) -> Iterator[tuple[Schema, bool]]:
        """The parts of the schema that `qualifier` may mean, best first, each with whether it is named directly."""
        schema = self.schema
        for bits in self.context.names.meanings(qualifier):
            if schema.name & bits:
                yield schema, True
            for role in _ROLES:
                columns = tuple([c for c in schema.columns if role(c.qualifiers) & bits])
                views = tuple([v for v in schema.views if role(v.qualifiers) & bits])
                if columns or views:
                    yield Schema(columns, views, ordered=schema.ordered), role is _ROLES[0]
            if schema.path & bits:
                yield schema, False


def swapped(schema: Schema, old: list[Column], new: list[Column]) -> Schema:
    """With `new` in the place of `old`, which the schema lists."""
    kept = [column for column in schema.columns if column not in old]
    place = min([schema.columns.index(column) for column in old if column in schema.columns], default=len(kept))
    return schema.having([*kept[:place], *new, *kept[place:]], schema.views)

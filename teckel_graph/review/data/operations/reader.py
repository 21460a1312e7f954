"""Reads the fields of one step for the rule of its operation. An operation with no rule is opaque."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from sqlglot import exp

from teckel_graph.graph import short_name
from teckel_graph.lineage.columns.expressions import path_of, quote_names
from teckel_graph.lineage.columns.parsed import VALUE_WORDS
from teckel_graph.model.base import Computation, Model, RuleTable
from teckel_graph.review.data.expressions import ExpressionScope
from teckel_graph.review.data.formulas import Formula
from teckel_graph.review.data.relations import Relation, opaque_relation
from teckel_graph.sql import parse_expression


class NotParsed(Exception):
    """An expression or a query does not parse, which makes its step opaque."""


@dataclass(slots=True)
class StepReader:
    """Reads one step, called `name`. `sources` has the relation of each asset that it refers to.

    `extras` are its keys that the model does not declare. A rule takes out those that it understands, and any that is
    left counts as deciding the rows.
    """

    name: str
    scope: ExpressionScope
    sources: Mapping[str, Relation]
    extras: dict[str, Any]

    def parse(self, text: str) -> exp.Expr:
        if (path := path_of(text.strip())) and len(path) == 1 and text.strip().lower() not in VALUE_WORDS:
            return exp.column(path[0], quoted=False)  # also a name that SQL takes for a keyword
        hyphenated = [name for name in map(short_name, self.sources) if "-" in name]
        if (tree := parse_expression(quote_names(text, hyphenated))) is None:
            raise NotParsed
        return tree

    def formula(self, text: str, over: Relation | None = None) -> Formula:
        return self.scope.over(over or self.scope.source).formula(self.parse(text))

    def key(self, text: str) -> exp.Expr:
        """A field that takes a column's name, which may hold spaces or signs without quotes."""
        is_name = self.scope.source.surely_has(text.lower()) or parse_expression(text) is None
        return exp.column(text) if is_name else self.parse(text)

    def keys(self, texts: Iterable[str]) -> list[Formula]:
        return [self.scope.formula(self.key(text)) for text in texts]

    def column_name(self, text: str) -> str:
        node = self.key(text)
        return (node.name if isinstance(node, exp.Column) else text).lower()

    def conditions(self, texts: Iterable[str], scope: ExpressionScope | None = None) -> list[Formula]:
        return [term for text in texts for term in (scope or self.scope).conditions(self.parse(text))]

    def filtered(self, shape: str, inputs: Iterable[Formula], text: str) -> Relation:
        return self.scope.source.with_clause(self.scope.clause(shape, inputs, text, any_order=True))

    def computed(self, name: str, shape: str, inputs: Iterable[Formula], text: str) -> Formula:
        return Formula(shape, tuple(inputs), text, name=name, asset=self.scope.asset)

    def take(self, *keys: str) -> str:
        """These extras in words, which are then no longer left."""
        return in_words({key: self.extras.pop(key) for key in keys if key in self.extras})

    def take_all(self) -> str:
        return self.take(*sorted(self.extras))


Rule = Callable[[Any, StepReader], Relation]
_RULES = RuleTable[Rule]()
rule = _RULES.register


def relation_of(
    computation: Computation, name: str, scope: ExpressionScope, sources: Mapping[str, Relation]
) -> Relation:
    step = StepReader(name, scope, sources, dict(computation.model_extra or {}))
    try:
        result = _RULES.get(type(computation), opaque)(computation, step)
    except (NotParsed, RecursionError):
        return opaque(computation, step)
    if left := step.take_all():
        return result.with_clause(scope.clause(left, (), left))
    return result


def in_words(settings: Mapping[str, Any]) -> str:
    """`{"count": 5, "how": "any"}` is `count: 5, how: "any"`."""
    return ", ".join(f"{k}: {json.dumps(v, ensure_ascii=False, sort_keys=True)}" for k, v in sorted(settings.items()))


def settings_text(computation: Computation, step: StepReader) -> str:
    """All that a step says, apart from the names of the assets that it reads."""
    step.take_all()
    fields = computation.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    references = {field for field, _ in computation.references()} - {"query"}
    return f"{computation.key} {in_words({k: v for k, v in fields.items() if k not in references})}".strip()


def extras_text(model: Model) -> str:
    return in_words(model.model_extra or {}).lower()


def opaque(computation: Computation, step: StepReader) -> Relation:
    text = settings_text(computation, step)
    sources = [step.sources[name] for _, name in computation.references()]
    return opaque_relation(step.scope.clause(text, (), text), sources)

"""Runs the rules and policies, keeps what a change brings, applies waivers, and gives each finding its proof."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from datetime import date
from typing import NamedTuple

from teckel_graph.checks.policies import PolicyChecker
from teckel_graph.checks.results import Checked, Finding
from teckel_graph.checks.rules import RULES
from teckel_graph.checks.violations import Violation
from teckel_graph.diagnostics import Diagnostic, Severity, did_you_mean
from teckel_graph.graph import GraphSettings, is_urn, owner_of
from teckel_graph.lineage.datasets import dataset_matcher
from teckel_graph.locations.wildcards import text_matcher
from teckel_graph.settings.model import CODE, Settings, Waiver
from teckel_graph.store import records, source_settings
from teckel_graph.store.database import Transaction
from teckel_graph.store.places import located
from teckel_graph.store.view import StoreView
from teckel_graph.sync.messages import messages
from teckel_graph.sync.proposal import Proposal
from teckel_graph.traversal.tags import paths_from_nearest_origin

_SEVERITIES = ("error", "warning", "note")
# The part of an id that comes and goes with its namesakes in other pipelines.
_NAMESAKE = re.compile(r"@input\.[0-9a-f]+|(?<=@output)\.[0-9a-f]+|(?<=@unknown)\.[0-9a-f]+")


class _RuleViolation(NamedTuple):
    """A violation with the rule or policy that found it. `line` is the policy's, in the settings."""

    rule: str
    severity: Severity
    violation: Violation
    line: int | None = None


def check(transaction: Transaction, settings: Settings, source: str, proposal: Proposal | None = None) -> Checked:
    """Checks the store, or what a proposal brings to it."""
    stored = source_settings.union(source_settings.stored_settings(records.source_records(transaction)))
    view = StoreView(transaction)
    before, view = view.around(proposal.delta) if proposal else (None, view)
    checker = PolicyChecker(view, source, proposal.settings if proposal else stored)
    found = _find(checker, settings)
    waivers, notes = _waive(found, settings, source, checker.settings)
    notes += _idle_policies(checker, settings)
    if not proposal and not view.pipelines:
        notes.append(Diagnostic("warning", "E-X-EMPTY", "the store is empty", suggestion="ingest, or give paths"))

    brought = list(range(len(found)))
    if before is not None and found:
        known = set().union(*_facts(before, _find(PolicyChecker(before, source, stored), settings)))
        brought = [index for index, facts in enumerate(_facts(view, found)) if not facts <= known]
    changed = proposal.selection.changes if proposal else ()
    findings: list[Finding] = []
    waived: list[Finding] = []
    for index, finding in zip(brought, _findings(view, [found[i] for i in brought], settings, changed), strict=True):
        if index in waivers:
            finding["reason"] = waivers[index].reason
        (waived if index in waivers else findings).append(finding)
    return {
        "passed": all(finding["severity"] != "error" for finding in findings),
        "source": source,
        "findings": sorted(findings, key=_order),
        "waived": sorted(waived, key=_order),
        "existing": len(set(range(len(found))).difference(brought, waivers)),
        "diagnostics": messages([*(proposal.diagnostics if proposal else ()), *notes]),
    }


def _find(checker: PolicyChecker, settings: Settings) -> list[_RuleViolation]:
    found = []
    for name, rule in RULES.items():
        if (severity := settings.rules.get(name, rule.severity)) != "off":
            found += [_RuleViolation(name, severity, violation) for violation in rule.find(checker.view)]
    for policy in settings.policies:
        found += [
            _RuleViolation(policy.name, policy.severity, item, policy.line) for item in checker.violations(policy)
        ]
    return found


def _facts(view: StoreView, found: list[_RuleViolation]) -> list[set[tuple[str, ...]]]:
    """For each violation, what tells it from an older one: no line or path is part of that."""
    ids = {id_ for item in found for id_ in (item.violation.node, *(id_ for id_, _ in item.violation.facts))}
    places = view.places([owner_of(id_) or id_ for id_ in ids])
    names = {
        id_: [(_NAMESAKE.sub("", id_), place.pipeline) for place in places[owner_of(id_) or id_]] or [(id_, "")]
        for id_ in ids
    }
    return [
        {
            (item.rule, *node, *fact, detail)
            for node in names[item.violation.node]
            for id_, detail in item.violation.facts
            for fact in (names[id_] if id_ != item.violation.node else [node])
        }
        for item in found
    ]


def _findings(
    view: StoreView, found: list[_RuleViolation], settings: Settings, changed: Collection[str]
) -> Iterator[Finding]:
    starts = defaultdict(set)
    for item in found:
        if item.violation.tag:
            starts[item.violation.tag].add(item.violation.path[0])
    ways = {tag: paths_from_nearest_origin(view, tag, ids) for tag, ids in starts.items()}
    places = view.places([id_ for item in found for id_ in item.violation.blamed or [item.violation.node]])
    for rule, severity, violation, line in found:
        choices = [place for id_ in violation.blamed or [violation.node] for place in places[id_]]
        where = located(None, settings.file, line)
        if place := min(choices, key=lambda place: place.pipeline not in changed, default=None):
            where = located(place.source, place.file, place.line)
        lead = ways[violation.tag][violation.path[0]][:-1] if violation.tag else []
        path = [*lead, *violation.path]
        yield {
            "rule": rule,
            "severity": severity,
            "node": violation.node,
            "message": violation.message,
            "source": where["source"],
            "file": where["file"],
            "line": where["line"],
            "path": path,
        }


def _order(finding: Finding) -> tuple[int, str, int, str, str, str]:
    place = finding["file"] or "", finding["line"] or 0
    return _SEVERITIES.index(finding["severity"]), *place, finding["rule"], finding["node"], finding["message"]


def _waive(
    found: list[_RuleViolation], settings: Settings, source: str, graph_settings: GraphSettings
) -> tuple[dict[int, Waiver], list[Diagnostic]]:
    """The waiver of each finding that has one, by its index, and notes on waivers that do nothing."""
    waived: dict[int, Waiver] = {}
    notes = []
    for waiver in settings.waivers:
        about = f"the waiver of '{waiver.rule}' for {waiver.node}"
        if waiver.until and waiver.until < date.today():
            notes.append(_note(settings, waiver.line, f"{about} expired on {waiver.until}", "renew or delete it"))
            continue
        matches = _node_matcher(waiver.node, source, graph_settings)
        covered = [i for i, item in enumerate(found) if item.rule == waiver.rule and matches(item.violation.node)]
        waived = dict.fromkeys(covered, waiver) | waived
        if not covered:
            notes.append(_note(settings, waiver.line, f"{about} matches no finding", "check its node, or delete it"))
    return waived, notes


def _node_matcher(pattern: str, source: str, settings: GraphSettings) -> Callable[[str], bool]:
    as_id = text_matcher(pattern)
    as_location = as_id if is_urn(pattern) else dataset_matcher(pattern, source, settings)
    return lambda node: as_id(node) or as_location(node)


def _idle_policies(checker: PolicyChecker, settings: Settings) -> Iterator[Diagnostic]:
    """A policy with a misspelt tag or pattern would pass for ever."""
    if not settings.policies:
        return
    known = records.known_tags(checker.view.transaction)
    known.update(tag for node in checker.view.overlay.values() for tag in node.properties.get("declaredTags", ()))
    for policy in settings.policies:
        tag = policy.deny or policy.require_owner or policy.restrict_removal or ""
        if tag.lower() not in map(str.lower, known):
            text = f"the policy '{policy.name}' is about the tag '{tag}', which nothing has"
            yield _note(settings, policy.line, text, did_you_mean(tag, known) or "check its spelling")
    for policy, key, pattern in checker.unmatched:
        text = f"in the policy '{policy.name}', {key} = '{pattern}' matches nothing"
        yield _note(settings, policy.line, text, "check its spelling")


def _note(settings: Settings, line: int | None, text: str, remedy: str) -> Diagnostic:
    return Diagnostic("note", CODE, text, located(None, settings.file)["file"], line, remedy)

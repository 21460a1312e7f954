"""The parts of the settings that `check` uses: policies, the severities of the built-in rules, and waivers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date

from teckel_graph.credentials import scrub_location
from teckel_graph.diagnostics import Severity, did_you_mean
from teckel_graph.settings.model import RULE_NAMES, Policy, RuleSeverity, Waiver
from teckel_graph.settings.table import Table

_SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")
_RULE_SEVERITIES: tuple[RuleSeverity, ...] = (*_SEVERITIES, "off")
_PLACES = ("dataset", "exposure", "namespace", "enrich")
# Each kind of policy, with the keys that go with it.
_KINDS = {"deny": _PLACES, "require_owner": (), "restrict_removal": ("allow",)}
POLICY_KEYS = ("name", "severity", *_KINDS, *_PLACES, "allow")
WAIVER_KEYS = ("rule", "node", "reason", "until")


def read_policies(top: Table, misplaced: Mapping[str, str]) -> tuple[Policy, ...]:
    policies: list[Policy] = []
    for table in top.tables("policy"):
        table.allow_only(POLICY_KEYS, misplaced)
        table.require("name")
        _check_kind(table)
        policy = _policy(table)
        if policy.name and policy.name in (*RULE_NAMES, *(earlier.name for earlier in policies)):
            table.fail("name", "is that of another policy or rule", "waivers go by name, so choose another")
        policies.append(policy)
    return tuple(policies)


def _policy(table: Table) -> Policy:
    return Policy(
        name=table.text("name") or "",
        severity=table.choice("severity", _SEVERITIES) or "error",
        deny=_tag(table, "deny"),
        dataset=tuple(map(scrub_location, table.texts("dataset"))),
        exposure=table.texts("exposure"),
        namespace=table.texts("namespace"),
        enrich=tuple(map(scrub_location, table.texts("enrich"))),
        require_owner=_tag(table, "require_owner"),
        restrict_removal=_tag(table, "restrict_removal"),
        allow=table.texts("allow"),
        line=table.line,
    )


def _tag(table: Table, key: str) -> str | None:
    if (tag := table.text(key)) and ("*" in tag or "," in tag):
        table.fail(key, "must be one tag, and no pattern or list", "write one policy for each tag")
    return tag


def _check_kind(table: Table) -> None:
    kinds = [kind for kind in _KINDS if kind in table]
    if len(kinds) != 1:
        advice = "write one policy for each" if kinds else 'add one, such as deny = "pii"'
        table.fail(None, f"needs exactly one of {', '.join(_KINDS)}", advice)
        return
    for kind, keys in _KINDS.items():
        for key in keys:
            if key in table and kind not in kinds:
                table.fail(key, f"has no effect on '{kinds[0]}'", f"it goes with '{kind}'; remove it")
    if kinds == ["deny"] and all(table.values.get(place, []) == [] for place in _PLACES):
        table.fail("deny", "names no place, so it would always pass", f"add one of {', '.join(_PLACES)}")


def read_rules(top: Table, misplaced: Mapping[str, str]) -> dict[str, RuleSeverity]:
    table = top.table("rules")
    table.allow_only(RULE_NAMES, misplaced)
    return {rule: severity for rule in RULE_NAMES if (severity := table.choice(rule, _RULE_SEVERITIES))}


def read_waivers(top: Table, policies: Sequence[Policy], misplaced: Mapping[str, str]) -> tuple[Waiver, ...]:
    known = [*RULE_NAMES, *(policy.name for policy in policies if policy.name)]
    waivers = []
    for table in top.tables("waiver"):
        table.allow_only(WAIVER_KEYS, misplaced)
        table.require("rule", "node", "reason")
        if (rule := table.text("rule")) and rule not in known:
            advice = did_you_mean(rule, known) or f"use one of {', '.join(known)}"
            table.fail("rule", "is neither a built-in rule nor a policy's name", advice)
        node = scrub_location(table.text("node") or "")
        waivers.append(Waiver(rule or "", node, table.text("reason") or "", _until(table), table.line))
    return tuple(waivers)


def _until(table: Table) -> date | None:
    if "until" not in table:
        return None
    try:
        return date.fromisoformat(str(table.values["until"]))
    except ValueError:
        table.fail("until", "must be a date", "write it like 2027-03-31")
        return None

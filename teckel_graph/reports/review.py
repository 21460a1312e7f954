"""The answer of `diff`, for a terminal and for a pull request. Both start with the worst thing that would happen."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from teckel_graph.reports.answers import gaps_text
from teckel_graph.reports.diagrams import mermaid
from teckel_graph.reports.findings import place_text
from teckel_graph.reports.markdown import code, document, prose, section
from teckel_graph.reports.review_words import (
    change_lines,
    column_list,
    hit_text,
    label,
    some,
    subject,
    summary,
)
from teckel_graph.reports.text import capped, counted, one_line
from teckel_graph.review.results import Change, DataChange, Diff, OwnerToTell, Reach, Reason, TagSpread

_OTHER_CHANGES = "Other changes"
_MOST_ITEMS = 30
_MOST_DETAILS = 12
_MOST_DRAWN = 16
_LONGEST_FORMULA = 600


class _Item(NamedTuple):
    """One entry of a section. A detail is a label and a text, and the text of a `before` or an `after` is code."""

    text: str
    details: Sequence[tuple[str, str]] = ()


class _HeadlinePart(NamedTuple):
    """One kind of finding: in `brief` for the end of the headline, and for its start as words around some `code`."""

    brief: str
    start: str
    code: str = ""
    end: str = ""


def headline(result: Diff, in_markdown: bool = False) -> str:
    """The worst thing in full, and then a count of the rest. Only a change with none of them is called safe."""
    findings = list(_findings(result))
    if not findings:
        if result["verdict"] == "none":
            return "No change. These files change nothing."
        return "Safe: nothing known would fail, no data changes, and no tag spreads."
    worst, *others = findings
    end = f"{worst.end}. Also: {'; '.join(other.brief for other in others)}." if others else f"{worst.end}."
    if result["verdict"] == "safe":
        end += " Nothing known would fail."
    as_words, as_code = (prose, code) if in_markdown else (one_line, one_line)
    if not worst.code:
        return as_words(worst.start + end)
    return f"{as_words(worst.start)} {as_code(worst.code)}{end[0]}{' ' if end[1:] else ''}{as_words(end[2:])}"


def diff_text(result: Diff) -> str:
    blocks = [headline(result)]
    for title, items in _sections(result).items():
        entries = ["\n".join(map(one_line, _text_lines(item))) for item in items]
        shown = capped(entries, _MOST_ITEMS)
        blocks.append("\n  ".join([title, *shown]) if items else "")
    return "\n\n".join(filter(None, [*blocks, gaps_text(result["gaps"])]))


def diff_markdown(result: Diff) -> str:
    sections = {title: list(map(_markdown_item, items)) for title, items in _sections(result).items()}
    other = sections.pop(_OTHER_CHANGES)
    gaps = [
        ": ".join(filter(None, [prose(g["message"]), ", ".join(map(code, g["nodes"][:5]))])) for g in result["gaps"]
    ]
    return document(
        [
            f"**Lineage:** {headline(result, in_markdown=True)}",
            _picture(result["reach"]),
            *(section(title, items) for title, items in sections.items()),
            section("This answer may be incomplete", gaps),
            section(f"{_OTHER_CHANGES} ({len(other):,})", other, folded=True),
        ]
    )


def _findings(result: Diff) -> Iterator[_HeadlinePart]:
    """Each kind of finding, the worst first."""
    for verdict, word, verb in (("breaking", "Breaking", "would"), ("unknown", "May break", "may")):
        if reasons := [reason for reason in result["reasons"] if reason["verdict"] == verdict]:
            readers = len({reason["node"] for reason in reasons})
            more = f", and {counted(readers - 1, 'more reader')} {verb} break" if readers > 1 else ""
            yield _HeadlinePart(f"{counted(readers, 'reader')} {verb} break", f"{word}: {reasons[0]['message']}{more}")
    if untagged := result["untagged"]:
        tags = some(sorted({tag for tags in untagged.values() for tag in tags}))
        brief = f"{some(list(untagged), 1)} would lose {tags}"
        yield _HeadlinePart(brief, f"A protected tag goes: {brief}")
    if spreads := result["tag_spreads"]:
        tags = some(list(dict.fromkeys(spread["tag"] for spread in spreads)))
        places = len({spread["asset"] for spread in spreads})
        more = f", and tags reach {counted(places - 1, 'more place')}" if places > 1 else ""
        brief = f"{tags} would spread to {counted(places, 'place')}"
        yield _HeadlinePart(brief, f"A tag spreads: {_spread(spreads[0])}{more}")
    if changes := _merged(result["data_changes"]):
        exposures = set(result["exposures"])
        widest = max(changes, key=lambda change: (len(_reached(change).keys() & exposures), len(change["reaches"])))
        boards = [label(id_) for id_ in _reached(widest) if id_ in exposures]
        reaches = f", which reaches {some(boards, 2)}" if boards else ""
        more = f", and {counted(len(changes) - 1, 'more data change')}" if len(changes) > 1 else ""
        words, formula = summary(widest)
        yield _HeadlinePart(counted(len(changes), "data change"), f"Data changes: {words}", formula, reaches + more)
    if unconfirmed := [gap for gap in result["gaps"] if gap["kind"] == "unconfirmed-column"]:
        yield _HeadlinePart("a column that it reads may not exist", f"Not confirmed: {unconfirmed[0]['message']}")


def _sections(result: Diff) -> dict[str, list[_Item]]:
    def reasons(verdict: str) -> list[_Item]:
        return [_reason(reason, result["source"]) for reason in result["reasons"] if reason["verdict"] == verdict]

    told = {*result["untagged"], *(change["id"] for change in result["changes"] if _removes_dataset(change))}
    lost = {change["id"]: change["removed"] for change in result["dataset_tag_changes"] if change["removed"]}
    return {
        "Breaks": reasons("breaking"),
        "May break": reasons("unknown"),
        "Protected tags, for which ingest would need --allow-untag": [
            _Item(f"{dataset} would lose {', '.join(tags)}") for dataset, tags in result["untagged"].items()
        ],
        "Tags that spread": [_Item(_spread(spread)) for spread in result["tag_spreads"]],
        "Data changes": [_data_change(change, result) for change in _merged(result["data_changes"])],
        "Owners to tell": list(map(_owner, result["owners"])),
        _OTHER_CHANGES: [
            *map(_Item, change_lines(result)),
            *(_Item(f"{id_} loses {', '.join(tags)}") for id_, tags in lost.items() if id_ not in told),
        ],
    }


def _removes_dataset(change: Change) -> bool:
    return (change["change"], change["type"]) == ("removed", "dataset")


def _reason(reason: Reason, source: str) -> _Item:
    whose = ", owned by ".join(filter(None, [reason["pipeline"], reason["owner"]]))
    return _Item(f"{place_text(reason, source)}: {reason['message']} (pipeline {whose})")


def _spread(spread: TagSpread) -> str:
    place = f"{'the exposure ' if spread['asset'].endswith('@exposure') else ''}{label(spread['asset'])}"
    if spread["column"]:
        place = f"the column {spread['column']} of {place}"
    return f"{spread['tag']} {'is no longer masked in' if spread['unmasked'] else 'reaches'} {place}"


def _merged(changes: Sequence[DataChange]) -> list[DataChange]:
    """One edit of a CTE may change many columns of its query. They are shown together."""
    groups = defaultdict(list)
    for change in changes:
        groups[change["kind"], change["asset"], change["before"], change["after"]].append(change)
    return [
        {
            **group[0],
            "column": column_list(filter(None, (change["column"] for change in group))) or None,
            "reaches": [reached for change in group for reached in change["reaches"]],
        }
        for group in groups.values()
    ]


def _reached(change: DataChange) -> dict[str, list[str | None]]:
    columns = defaultdict(list)
    for reached in change["reaches"]:
        columns[reached["asset"]].append(reached["column"])
    return columns


def _data_change(change: DataChange, result: Diff) -> _Item:
    """Of all that it reaches, the tables and exposures are shown: exposures first, and then the nearest tables."""
    columns = _reached(change)
    reached = []
    for node in sorted(result["reach"]["nodes"], key=lambda node: node["type"] != "exposure"):
        if node["id"] in columns and node["type"] == "exposure":
            reached.append(f"the exposure {label(node['id'])}")
        elif node["id"] in columns and node["type"] in ("dataset", "output"):
            names = columns[node["id"]]
            reached.append(
                f"{label(node['id'])}: {'its rows' if None in names else column_list(set(filter(None, names)))}"
            )
    formulas = (("before", change["before"]), ("after", change["after"]))
    details = [
        *((side, _shortened(text) if text else "(none)") for side, text in formulas),
        *(("reaches", text) for text in capped(reached, _MOST_DETAILS) or ["no table and no exposure"]),
    ]
    place = place_text({"source": change["source"], "file": change["file"], "line": change["line"]}, result["source"])
    return _Item(": ".join(filter(None, [place, subject(change)])), details)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_FORMULA else f"{text[:_LONGEST_FORMULA]} ..."


def _owner(owner: OwnerToTell) -> _Item:
    effects = defaultdict(list)
    for hit in owner["hits"]:
        effects[f"the {hit['type']} {label(hit['id'], hit['type'])}"].append(hit_text(hit))
    lines = [f"{thing} {' and '.join(texts)}" for thing, texts in effects.items()]
    name = " ".join(dict.fromkeys(filter(None, [owner["owner"] or "No owner", owner["email"]])))
    return _Item(name, [("", line) for line in capped(lines, _MOST_DETAILS)])


def _text_lines(item: _Item) -> Iterator[str]:
    yield item.text
    previous = None
    for name, text in item.details:
        yield f"    {'' if name == previous else name:<9}{text}" if name else f"    {text}"
        previous = name


def _markdown_item(item: _Item) -> str:
    lines = [prose(item.text)]
    for name, text in item.details:
        lines.append(f"{name}: {code(text)}" if name in ("before", "after") else f"{name} {prose(text)}".strip())
    return "\n  - ".join(lines)


def _picture(reach: Reach) -> str:
    nodes = reach["nodes"][:_MOST_DRAWN]
    drawn = {node["id"] for node in nodes}
    edges = [(start, end) for start, end in reach["edges"] if start in drawn and end in drawn]
    if not edges:
        return ""
    left_out = len(reach["nodes"]) - len(nodes)
    note = f"\n\nThe picture leaves out {left_out:,} more, further downstream." if left_out else ""
    return f"```mermaid\n{mermaid(nodes, edges, reach['edited'])}\n```{note}"

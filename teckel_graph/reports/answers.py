"""The answers of `impact`, `path` and `search`, as a terminal shows them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from teckel_graph.reports.text import aligned, as_table, capped, cell, counted, one_line
from teckel_graph.results import Gap, Impact, ListedCheck, Owned, Reached, Route, SearchResult

_GROUPS = {"dataset": "Datasets", "unresolved": "Unresolved references"}
_MOST_GAPS = 10
_MOST_MATCHES = 40


def impact_text(answer: Impact) -> str:
    sections = [_headline(answer)]
    if "owners" in answer:
        sections.append(owners_text(answer["owners"]))
    elif answer["nodes"] and "order" not in answer:
        sections.append("\n".join(_by_pipeline(answer)))
    if "order" in answer:
        sections.append(_order_text(answer["order"]))
    if answer["consumers"]:
        rows = [
            {**row, "pipeline": row["pipeline"] or f"{row['consumer']} (not ingested)"} for row in answer["consumers"]
        ]
        table = as_table(rows, ("pipeline", "owner", "exposure"), "  ")
        sections.append(f"Pipelines that an exposure names as its consumer\n{table}")
    sections.append(checks_text(answer["checks"]))
    if answer["truncated"]:
        sections.append("More lies beyond this depth. Leave out --depth to see all.")
    sections.append(gaps_text(answer["gaps"]))
    return "\n\n".join(filter(None, sections))


def owners_text(owners: Sequence[Owned]) -> str:
    blocks = []
    for owned in owners:
        email = f" <{owned['email']}>" if owned["email"] not in (None, owned["owner"]) else ""
        lines = [f"{owned['owner'] or 'No owner'}{email}", *(f"  {id_}" for id_ in owned["affected"])]
        blocks.append("\n".join(map(one_line, lines)))
    return "\n\n".join(blocks)


def checks_text(checks: Sequence[ListedCheck]) -> str:
    table = as_table(checks, ("suite", "name", "severity", "asset", "pipeline"), "  ")
    return f"Quality checks\n{table}" if checks else ""


def gaps_text(gaps: Sequence[Gap]) -> str:
    lines = [one_line(f"{gap['message']}{': ' if gap['nodes'] else ''}{', '.join(gap['nodes'])}") for gap in gaps]
    return "\n  ".join(["This answer may be incomplete", *capped(lines, _MOST_GAPS)]) if gaps else ""


def route_text(route: Route) -> str:
    start = subject_text(route["start"], route.get("start_column"))
    end = subject_text(route["end"], route.get("end_column"))
    if not route["found"]:
        return f"No data flows between {start} and {end}, in either direction."
    table = as_table(route["path"], ("depth", "id", "type", "tags"))
    return f"Data flows the other way, from {end} to {start}.\n\n{table}" if route["reversed"] else table


def matches_text(result: SearchResult) -> str:
    rows = [{**match, "description": " ".join((match["description"] or "").split())} for match in result["matches"]]
    table = as_table(rows[:_MOST_MATCHES], ("id", "type", "owner", "description"))
    left_out = len(rows) - _MOST_MATCHES
    return f"{table}\nand {left_out:,} more, which --format json lists" if left_out > 0 else table


def subject_text(id_: str, column: str | None) -> str:
    return one_line(id_ if column is None else f"the column {column} of {id_}")


def _order_text(order: Sequence[Sequence[str]]) -> str:
    if not order:
        return "No pipeline has to run again."
    rows = [["" if index else f"{stage}.", id_] for stage, ids in enumerate(order, 1) for index, id_ in enumerate(ids)]
    title = "Run the pipelines in this order. Those of one stage need only the stages before it, or form a cycle."
    return "\n  ".join([title, *aligned(rows)])


def _headline(answer: Impact) -> str:
    target = one_line(answer["target"] + (f", column {answer['column']}" if "column" in answer else ""))
    if answer.get("values_only"):
        target += " (values only)"
    kinds = Counter(n["type"] if n["type"] in ("dataset", "exposure") else "asset" for n in answer["nodes"])
    counts = ", ".join(counted(kinds[kind], kind) for kind in ("asset", "dataset", "exposure") if kinds[kind])
    pipelines = {pipeline for node in answer["nodes"] for pipeline in node["pipelines"]}
    spread = f" in {counted(len(pipelines), 'pipeline')}" if pipelines else ""
    return f"{answer['direction'].capitalize()} of {target}: {counts or 'nothing'}{spread}"


def _by_pipeline(answer: Impact) -> Iterator[str]:
    groups: dict[str, list[Reached]] = defaultdict(list)
    for node in answer["nodes"]:
        for group in [f"Pipeline {id_}" for id_ in node["pipelines"]] or [_GROUPS.get(node["type"], "Others")]:
            groups[group].append(node)
    touches = _touches(answer) if "column" in answer else None
    datasets = groups.pop("Datasets", [])
    header = ["DEPTH", "NAME", "TYPE", "OWNER", "TAGS" if touches is None else "COLUMNS"]
    rows = [
        [node["depth"], node["name"], node["type"], node["owner"], touches[node["id"]] if touches else node["tags"]]
        for nodes in groups.values()
        for node in nodes
    ]
    lines = iter(aligned([header, *rows]))
    if groups:
        yield f"  {next(lines)}"
    for group, nodes in groups.items():
        yield one_line(group)
        yield from (f"  {next(lines)}" for _ in nodes)
    if datasets:
        yield "Datasets"
        rows = [[f"{n['depth']:<5}", n["id"], touches[n["id"]] if touches else n["tags"]] for n in datasets]
        yield from (f"  {line}" for line in aligned(rows))


def _touches(answer: Impact) -> dict[str, str]:
    """How a column touches each node: the columns that hold its values, and what it steers there."""
    values, steering = defaultdict(list), defaultdict(list)
    for column in answer["columns"]:
        values[column["asset"]].append(column["column"] + ("" if column["certain"] else " (uncertain)"))
    for use in answer["steering"]:
        steering[use["step"]].append(f"{use['kind'].lower().replace('_', ' ')} on {use['column']}")
    touches = {}
    for node in answer["nodes"]:
        parts = [cell(values[node["id"]]), cell(list(dict.fromkeys(steering[node["id"]])))]
        text = "; ".join(filter(None, parts)) or ("steering only" if node["steered"] else "")
        touches[node["id"]] = text if node["certain"] or values[node["id"]] else f"{text} (uncertain)".strip()
    return touches

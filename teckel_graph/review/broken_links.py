"""Who breaks, or may break, as outputs go or move, and as references and locations stop resolving."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta

from teckel_graph.checks.violations import listed
from teckel_graph.graph import ASSET, DATASET, DEPENDS_ON, EXPOSURE, Node
from teckel_graph.lineage.names import key_of
from teckel_graph.locations.ids import UNRESOLVED
from teckel_graph.questions.columns import declared_tags
from teckel_graph.review.comparison import BreakingChange, Comparison, breaks, may_break, name_of
from teckel_graph.traversal.origins import feeders

_PLACEHOLDER = re.compile(r"\$\{[^{}]*\}|\{\{[^{}]*\}\}")


def withdrawn_outputs(comparison: Comparison) -> dict[str, list[str]]:
    """The outputs that go or move, by their old ids, each with the datasets where no other takes its place."""
    delta = comparison.delta
    withdrawn = {}
    for id_ in sorted([*delta.removed, *delta.changed]):
        old = delta.before[id_]
        if old.properties.get("type") != "output":
            continue
        successors = comparison.successors(id_)
        kept = {dataset for new in successors for dataset in new.properties["datasets"]}
        left = [d for d in old.properties["datasets"] if d not in kept and not _gains_writer(comparison, d)]
        if left or not (old.properties["datasets"] or any(_location(new) == _location(old) for new in successors)):
            withdrawn[id_] = left
    return withdrawn


def broken_links(comparison: Comparison, withdrawn: Mapping[str, list[str]]) -> Iterator[BreakingChange]:
    before, after, delta = comparison.before, comparison.after, comparison.delta
    direct = before.readers(withdrawn)
    by_dataset = after.readers([dataset for datasets in withdrawn.values() for dataset in datasets])
    before.nodes(reader for readers in (*direct.values(), *by_dataset.values()) for reader in readers)
    for id_, datasets in withdrawn.items():
        told = set()
        for dataset in datasets:
            for reader in after.nodes(by_dataset[dataset]).values():
                told.add(reader.id)
                yield breaks(reader.id, f"{name_of(reader)} reads {dataset}, which {id_} would no longer write")
        for reader in before.nodes(direct[id_]).values():
            yield from (item for item in _direct_reader(comparison, before[id_], reader) if item.node not in told)

    # A reader's edge stays as it is where an unresolved node takes the id of a removed asset.
    missing = [id_ for id_, node in delta.after.items() if node.properties.get("type") == "unresolved"]
    waiting = (reader for readers in after.readers(missing).values() for reader in readers)
    assets = [
        node
        for node in after.nodes(sorted({*delta.added, *delta.changed, *waiting})).values()
        if node.label in (ASSET, EXPOSURE)
    ]
    after.parents(assets)
    for new in assets:
        if old := comparison.former(new.id):
            yield from _unresolved_reads(comparison, old, new)
            if new.properties["type"] == "output":
                yield from _other_format(comparison, old, new)
            elif _location(old) != _location(new) and feeders(before, old) and not feeders(after, new):
                read = listed(new.targets(DEPENDS_ON)) or "an unknown location"
                yield may_break(new.id, f"{name_of(new)} would read {read}, which no ingested pipeline writes")


def hidden_readers(comparison: Comparison, losing: Sequence[tuple[Node, str]]) -> Iterator[BreakingChange]:
    """Whatever may read an output that loses something, although no edge says so. `losing` says what each loses."""
    if not losing:
        return
    after = comparison.after
    datasets = sorted({dataset for output, _ in losing for dataset in output.properties["datasets"]})
    for output, loss in losing:
        if output.properties.get("unlocated"):
            message = f"the location of {name_of(output)} is not resolved, so unknown readers may lose {loss}"
            yield may_break(output.id, message)
    if comparison.untraced_code(datasets):
        for output, loss in losing:
            for gap in comparison.untraced_code(output.properties["datasets"]):
                yield may_break(output.id, f"code that is not traced may lose {loss}: {gap['message']}")
    for gap in comparison.gaps((), datasets, timedelta.max):
        if gap["kind"] not in ("nested-dataset", "possible-match"):
            continue
        for reader in after.nodes(gap["nodes"]).values():
            if gap["id"] in reader.properties.get("datasets", ()):
                yield may_break(reader.id, f"{name_of(reader)} may lose columns or rows: {gap['message']}")
    for reader in after.candidates("unlocated", [ASSET]):
        if reader.properties.get("unlocated") and reader.properties["type"] == "input" and not feeders(after, reader):
            parts = _literal_parts(reader)
            if fitting := [dataset for dataset in datasets if all(part in dataset.lower() for part in parts)]:
                message = f"the location of {name_of(reader)} is not resolved, and may be {listed(fitting)}"
                yield may_break(reader.id, message)


def untraced_table_readers(comparison: Comparison) -> Iterator[BreakingChange]:
    """The tables whose definition loses a column, while code that is not traced names them."""
    before, after = comparison.delta.before, comparison.delta.after
    for id_ in comparison.delta.changed:
        if lost := declared_tags(before[id_]).keys() - declared_tags(after[id_]):
            for gap in comparison.untraced_code([id_]):
                yield may_break(id_, f"code that is not traced may lose {listed(lost)}: {gap['message']}")


def _gains_writer(comparison: Comparison, dataset: str) -> bool:
    if (new := comparison.delta.after.get(dataset)) is None:
        return False
    formers = map(comparison.former, new.targets(DEPENDS_ON))
    return any(old is None or dataset not in old.properties["datasets"] for old in formers)


def _location(endpoint: Node) -> tuple[str | None, str | None]:
    return endpoint.properties.get("path"), endpoint.properties.get("options")


def _direct_reader(comparison: Comparison, output: Node, reader: Node) -> Iterator[BreakingChange]:
    """What happens to a reader that names the output: an exposure, or an asset of another pipeline."""
    if reader.label == DATASET:
        return
    successors = comparison.successors(output.id)
    places = [dataset for new in successors for dataset in new.properties["datasets"]]
    fate = f"would move to {listed(places) or 'another location'}" if successors else "would be removed"
    if reader.label == EXPOSURE:
        # The dashboard is still there if its declaration goes too.
        readers = [reader]
    else:
        readers = [
            new
            for new in comparison.successors(reader.id)
            if set(places).isdisjoint(new.properties.get("datasets", ()))
            and (_location(new) == _location(reader) != (None, None) or _names(new, output))
        ]
    # With the same path and options, only the settings or variables have changed, perhaps just in spelling.
    report = may_break if any(_location(new) == _location(output) for new in successors) else breaks
    for node in readers:
        yield report(node.id, f"{name_of(node)} depends on {output.id}, which {fate}")


def _names(reader: Node, asset: Node) -> bool:
    return key_of(asset.id) in map(key_of, reader.targets(DEPENDS_ON))


def _unresolved_reads(comparison: Comparison, old: Node, new: Node) -> Iterator[BreakingChange]:
    had = comparison.before.parents([old])
    for id_, parent in comparison.after.parents([new]).items():
        if parent.properties["type"] == "unresolved" and (
            id_ not in had or had[id_].properties["type"] != "unresolved"
        ):
            if _names(old, parent):
                yield breaks(new.id, f"{name_of(new)} reads {id_}, which would no longer be declared")
            else:
                yield may_break(new.id, f"{name_of(new)} would read {id_}, which no ingested pipeline declares")


def _other_format(comparison: Comparison, old: Node, new: Node) -> Iterator[BreakingChange]:
    was, now = old.properties.get("format"), new.properties.get("format")
    if was and now and was != now:
        for dataset, readers in comparison.after.readers(new.properties["datasets"]).items():
            for reader in comparison.after.nodes(readers).values():
                if reader.properties.get("format") == was:
                    yield breaks(reader.id, f"{name_of(reader)} reads {dataset} as {was}, which would be {now}")


def _literal_parts(reader: Node) -> list[str]:
    """The words that any location which an unresolved one may turn out to be must hold."""
    location = next(iter(reader.properties["datasets"]), "").removeprefix(UNRESOLVED).partition("/")[2]
    return re.findall(r"[^\W\d]\w*", _PLACEHOLDER.sub(" ", location.rpartition("://")[2]).lower())

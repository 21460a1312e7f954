"""Holds what `diff` says of each edit against what happens when both versions run."""

import copy
import random
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from itertools import count

import teckel_graph
from tests.governance.judge.edits import EDITS
from tests.governance.judge.generator import RAW_COLUMNS, Generator, random_tables
from tests.governance.judge.interpreter import Interpreter, RunFails
from tests.support.pipelines import save

EDITS_PER_PROJECT = 6
TABLE_SETS = 2


@dataclass
class Trial:
    """One edit. Columns are (location, name), and count only if both versions write them."""

    seed: int
    kind: str
    before: dict
    after: dict
    result: dict
    failure: str | None = None
    differing: set = field(default_factory=set)
    reported: set = field(default_factory=set)
    missed: set = field(default_factory=set)

    @property
    def fails_though_safe(self):
        return self.failure is not None and self.result["verdict"] not in ("breaking", "unknown")


def trials(folder, first_seed=0, unconfirmed_columns="unknown"):
    """Trials without end. Each seed makes one project, in a git repository under `folder`, and edits of it."""
    for seed in count(first_seed):
        rng, project = random.Random(seed), folder / str(seed)
        documents = Generator(rng).pipelines()
        interpreters = [Interpreter(random_tables(rng)) for _ in range(TABLE_SETS)]
        old_runs = [interpreter.run(documents) for interpreter in interpreters]
        commit(project, documents, unconfirmed_columns)
        for _ in range(EDITS_PER_PROJECT):
            kind, number, edited = random_edit(rng, documents)
            save(project / f"p{number}.yaml", edited)
            trial = Trial(seed, kind, documents[number], edited, review(project))
            save(project / f"p{number}.yaml", documents[number])
            try:
                for interpreter, old in zip(interpreters, old_runs, strict=True):
                    compare(trial, old, interpreter.run([*documents[:number], edited, *documents[number + 1 :]]))
            except RunFails as error:
                trial.failure = str(error)
            yield trial


def review(project):
    with teckel_graph.open_store(config=project / "teckel-graph.toml") as store:
        return teckel_graph.diff(project, base="HEAD", store=store)


def commit(project, documents, unconfirmed_columns):
    for number, document in enumerate(documents):
        save(project / f"p{number}.yaml", document)
    (project / "teckel-graph.toml").write_text(f'unconfirmed_columns = "{unconfirmed_columns}"')
    for command in (["init"], ["add", "."], ["commit", "-m", "base"]):
        identity = ["-c", "user.name=Judge", "-c", "user.email=judge@example.org"]
        subprocess.run(["git", *identity, *command], cwd=project, check=True, capture_output=True)


def random_edit(rng, documents):
    """The earlier pipelines are edited more often, as they have more downstream."""
    while True:
        kind, number = rng.choice(list(EDITS)), rng.choice([0, 0, 0, 1, 1, 2])
        edited = copy.deepcopy(documents[number])
        EDITS[kind](rng, edited)
        if edited != documents[number]:
            return kind, number, edited


def compare(trial, old_run, new_run):
    for path, old in old_run.items():
        new = new_run[path]
        common = [name for name in old[0] if name in new[0]]
        reaches = (reached for change in trial.result["data_changes"] for reached in change["reaches"])
        said = {reached["column"] and reached["column"].lower() for reached in reaches if reached["asset"] == path}
        reported = [name for name in common if said & {None, name} or ("*" in said and name in RAW_COLUMNS)]
        trial.reported.update((path, name) for name in reported)
        trial.differing.update((path, name) for name in common if values(old, [name]) != values(new, [name]))
        # Whole rows are compared, because two columns may keep their values and pair them otherwise.
        rest = [name for name in common if name not in reported]
        if rest and values(old, rest) != values(new, rest):
            trial.missed.add((path, *rest))


def values(table, names):
    """The rows of some columns, in no order. A whole number differs from the same number as a double."""
    columns, rows = table
    cells = ([row[columns.index(name)] for name in names] for row in rows)
    return Counter(tuple(repr(round(cell, 6) + 0) if cell is not None else None for cell in row) for row in cells)


def figures(done):
    ran = [trial for trial in done if trial.failure is None]
    same = [trial for trial in ran if not trial.differing]
    return {
        "edits": len(done),
        "runs that failed": len(done) - len(ran),
        "  of which were safe": sum(trial.fails_though_safe for trial in done),
        "runs that worked, though breaking": sum(trial.result["verdict"] == "breaking" for trial in ran),
        "runs that worked, though unknown": sum(trial.result["verdict"] == "unknown" for trial in ran),
        "edits that changed an output": len(ran) - len(same),
        "  of which a changed column was not reported": sum(bool(trial.missed) for trial in ran),
        "edits that changed no output": len(same),
        "  of which were reported to reach one": sum(bool(trial.reported) for trial in same),
        "output columns that differed": sum(len(trial.differing) for trial in ran),
        "output columns that were reported": sum(len(trial.reported) for trial in ran),
        "  of which did not differ": sum(len(trial.reported - trial.differing) for trial in ran),
    }

"""Prints the judge's figures, and each edit that `diff` got wrong. Exits with 1 if there is one."""

import argparse
import difflib
import json
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.governance.judge.trials import figures, trials


def show(trial, fault):
    print(f"seed {trial.seed}, {trial.kind}, verdict {trial.result['verdict']}: {fault}")
    old, new = (
        [json.dumps(item) for key in ("input", "transformation", "output", "quality") for item in document.get(key, ())]
        for document in (trial.before, trial.after)
    )
    print("".join(f"    {line}\n" for line in difflib.ndiff(old, new) if line[0] in "+-"), flush=True)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--edits", type=int, default=600)
parser.add_argument("--seed", type=int, default=0, help="the seed of the first project")
parser.add_argument("--needless", action="store_true", help="also print the edits that were reported needlessly")
parser.add_argument("--unconfirmed-columns", choices=["unknown", "gap"], default="unknown", help="the setting to use")
options = parser.parse_args()
done = []
with TemporaryDirectory() as folder:
    for trial in islice(trials(Path(folder), options.seed, options.unconfirmed_columns), options.edits):
        done.append(trial)
        if trial.fails_though_safe:
            show(trial, f"FAILS: {trial.failure}")
        elif trial.failure is None and trial.missed:
            show(trial, f"MISSED among {sorted(trial.missed)}")
        elif options.needless and trial.failure is None and trial.reported and not trial.differing:
            show(trial, f"NEEDLESS: {sorted(trial.reported)}")
for name, figure in figures(done).items():
    print(f"{figure:6,}  {name}")
raise SystemExit(any(trial.fails_though_safe or (trial.missed and not trial.failure) for trial in done))

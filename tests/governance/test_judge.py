"""A quick run of the independent judge. `docs/pull-requests.md` has the figures of a long one."""

from itertools import islice

import pytest

from tests.governance.judge.trials import Trial, compare, trials


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    return list(islice(trials(tmp_path_factory.mktemp("judge")), 36))


def test_every_column_that_differs_is_reported(done):
    ran = [trial for trial in done if trial.failure is None]
    assert sum(bool(trial.differing) for trial in ran) >= 5
    assert [(trial.seed, trial.kind, trial.missed) for trial in ran if trial.missed] == []


def test_every_run_that_fails_was_breaking_or_unknown(done):
    assert sum(trial.failure is not None for trial in done) >= 3
    assert [(trial.seed, trial.kind, trial.failure) for trial in done if trial.fails_though_safe] == []


def test_the_judge_sees_columns_that_keep_their_values_and_pair_them_otherwise():
    trial = Trial(0, "", {}, {}, {"data_changes": []})
    compare(trial, {"t": (["a", "b"], [(1, 1), (2, 2)])}, {"t": (["a", "b"], [(1, 2), (2, 1)])})
    assert trial.missed == {("t", "a", "b")}

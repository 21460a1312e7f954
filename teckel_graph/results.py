"""What the API returns, which is also what `--format json` prints. Later releases may add keys."""

from __future__ import annotations

from typing import Any, NotRequired

from typing_extensions import TypedDict  # pydantic takes no other before Python 3.12

from teckel_graph.diagnostics import Severity


class RevisionStamp(TypedDict):
    """The revision that an answer about the past is of, and when it was made."""

    revision: int
    time: str


class Dated(TypedDict):
    """A result that can be asked of the past, and then has `at`."""

    at: NotRequired[RevisionStamp]


class Reached(TypedDict):
    """A node, `depth` hops of `DEPENDS_ON` from the start. Impact on a column also says how it is touched."""

    id: str
    name: str
    type: str
    depth: int
    pipelines: list[str]
    tags: list[str]
    owner: str | None
    certain: NotRequired[bool]
    steered: NotRequired[bool]


class ReachedColumn(TypedDict):
    asset: str
    column: str
    certain: bool


class Steering(ReachedColumn):
    """A column that `step` joins, filters, groups or sorts by."""

    step: str
    kind: str


class Consumer(TypedDict):
    """The pipeline that an exposure of type `pipeline` names. `pipeline` is None if it is not ingested."""

    exposure: str
    consumer: str
    pipeline: str | None
    owner: str | None


class Gap(TypedDict):
    """A reason why an answer may be incomplete. `nodes` are the ids or files that it concerns."""

    kind: str
    id: str
    message: str
    nodes: list[str]


class Owned(TypedDict):
    """What of one owner's is hit. The owner None has all that has no owner."""

    owner: str | None
    email: str | None
    affected: list[str]


class ListedCheck(TypedDict):
    """A quality check of the `columns` of an `asset`. A referential one also reads the asset of its `reference`."""

    id: str
    name: str
    suite: str
    type: str
    severity: str
    asset: str
    columns: list[str]
    reference: str | None
    pipeline: str
    owner: str | None


class Impact(Dated):
    target: str
    direction: str
    nodes: list[Reached]
    truncated: bool
    consumers: list[Consumer]
    checks: list[ListedCheck]
    gaps: list[Gap]
    column: NotRequired[str]
    columns: NotRequired[list[ReachedColumn]]
    steering: NotRequired[list[Steering]]
    values_only: NotRequired[bool]
    owners: NotRequired[list[Owned]]
    order: NotRequired[list[list[str]]]
    is_pipeline: NotRequired[bool]


class Route(Dated):
    """`path` is in the direction of the data, which `reversed` says is from the second node to the first."""

    start: str
    end: str
    found: bool
    reversed: bool
    path: list[Reached]
    start_column: NotRequired[str]
    end_column: NotRequired[str]
    gaps: NotRequired[list[Gap]]


class Located(TypedDict):
    """A line of a file. The path is from the root of `source`, or from the working directory in the source `local`."""

    source: str | None
    file: str | None
    line: int | None


class Cause(Located):
    """Where a tag starts or is removed. `path` leads from there to the target."""

    id: str
    kind: str
    path: list[str]
    certain: bool


class Why(Dated):
    """Why a target has a tag, or lacks it.

    `still_on` is for a target that lacks the tag: its columns that have it, or for a column, its asset.
    """

    target: str
    column: str | None
    tag: str
    has_tag: bool
    origins: list[Cause]
    removed_at: list[str]
    removals: list[Cause]
    still_on: list[str]
    gaps: list[Gap]


class ColumnSource(ReachedColumn):
    """A column that another is made from. `kind` is that of `DERIVED_FROM`, or of `USES` if it only steers."""

    kind: str


class ColumnStep(Located):
    """One column of one asset, whose `name` and `type` it has. A column that is only copied has no `expression`."""

    asset: str
    column: str
    expression: str | None
    dataType: str | None
    name: str
    type: str
    datasets: list[str]
    sources: list[ColumnSource]
    pipeline: str | None


class RowFilter(Located):
    """A clause that decides the rows of an asset. `kind` is filter, join, group, sort, limit or unknown."""

    asset: str
    name: str
    kind: str
    expression: str
    pipeline: str | None


class Explanation(Dated):
    """How a column is computed, or without a `column`, how all of them are. Both lists have the sources first."""

    target: str
    column: str | None
    steps: list[ColumnStep]
    filters: list[RowFilter]
    gaps: list[Gap]


class Match(TypedDict):
    id: str
    name: str
    type: str
    owner: str | None
    description: str | None


class SearchResult(TypedDict):
    """`matches` has the best first. Where there is none, `suggestions` are sentences that name what is near."""

    matches: list[Match]
    suggestions: list[str]
    gaps: NotRequired[list[Gap]]


class DeclaredAt(TypedDict):
    """Where one pipeline declares a node."""

    pipeline: str
    source: str
    file: str
    line: int


class _Documented(TypedDict, total=False):
    description: str
    meta: dict[str, Any]
    declaredTags: list[str]
    allTags: list[str]


class ShownColumn(_Documented):
    """A column of a node. It is `assumed` where no file says for certain that the node has it."""

    id: str
    name: str
    tags: list[str]
    assumed: bool
    dataType: str | None
    expression: NotRequired[str]
    maskedTags: NotRequired[list[str]]
    constraints: NotRequired[list[str]]
    glossaryTerm: NotRequired[str]


class _ShownProperties(_Documented, total=False):
    """The properties that only some nodes have (`docs/graph-model.md`). Those stored as JSON are decoded."""

    namespace: str
    ownerEmail: str
    ownerType: str
    freshness: str
    urn: str
    removeTags: list[str]
    maturity: str
    url: str
    operation: str
    definition: dict[str, Any]
    format: str
    streaming: bool
    path: str
    options: dict[str, Any]
    mode: str
    datasets: list[str]
    unlocated: bool
    hosts: list[str]
    readerTags: list[str]
    columnTags: list[str]
    kind: str
    consumer: str
    source: str
    file: str
    line: int
    version: str
    schedule: str
    links: list[dict[str, Any]]
    contacts: list[dict[str, Any]]
    catalog: dict[str, Any]
    reportedAt: str
    suite: str
    severity: str
    stopsRun: bool
    readsAnyColumn: bool
    filter: str


class ShownNode(_ShownProperties, Dated):
    """All that is known of one node. With an `open_schema`, it may have more columns than files name."""

    id: str
    name: str
    type: str
    tags: list[str]
    owner: str | None
    pipelines: list[str]
    declared_at: list[DeclaredAt]
    reads: list[str]
    read_by: list[str]
    columns: list[ShownColumn]
    open_schema: bool
    unknown_column_tags: list[str]
    owners: NotRequired[list[str]]
    column: NotRequired[str]
    checks: NotRequired[list[ListedCheck]]
    gaps: NotRequired[list[Gap]]


class ListedNode(Dated):
    """A row of `list`. `allTags` are all that a search for a tag counts, in lower case.

    A column also has its `asset` and that asset's `datasets`. A dataset has its `owners`, the tags of its readers and
    columns, and, where a tag or datasets were asked for, its `columns` and `readerOwners`. An exposure has the tags of
    its columns. A check has its `suite`, `kind` and `severity`, and the `asset` and `columns` that it tests.
    """

    id: str
    name: str
    type: str
    pipelines: list[str]
    tags: list[str]
    allTags: list[str]
    owner: str | None
    asset: NotRequired[str]
    datasets: NotRequired[list[str]]
    owners: NotRequired[list[str]]
    columns: NotRequired[list[str]]
    readerOwners: NotRequired[list[str]]
    suite: NotRequired[str]
    kind: NotRequired[str]
    severity: NotRequired[str]
    readerTags: NotRequired[list[str]]
    columnTags: NotRequired[list[str]]


class Message(TypedDict):
    severity: Severity
    code: str
    message: str
    file: str | None
    line: int | None
    suggestion: str | None


class Validation(TypedDict):
    valid: bool
    pipelines: list[str]
    skipped: list[str]
    diagnostics: list[Message]


class Written(TypedDict):
    """`added`, `changed`, `removed` and `unchanged` are pipeline ids, and `failed` the files that were invalid."""

    store: str
    source: str | None
    added: list[str]
    changed: list[str]
    removed: list[str]
    unchanged: list[str]
    failed: list[str]
    nodes: dict[str, int]
    lost_tags: dict[str, list[str]]
    diagnostics: list[Message]


class SourceStatus(TypedDict):
    """`skipped` are the files that were invalid, and `ignored` those that are no pipelines."""

    source: str
    pipelines: int
    synced_at: str
    stale: bool
    commit: str | None
    user: str | None
    skipped: list[str]
    ignored: list[str]


class ServerStatus(TypedDict):
    """`managed` is false for a server that the user names. What only a managed or running one has is else None."""

    running: bool
    managed: bool
    uri: str | None
    username: str | None
    password_file: str | None
    browser_url: str | None
    home: str | None
    pid: int | None
    version: str | None


class Verification(TypedDict):
    """`faults` has the id of each wrong node, and what is wrong with it.

    A store is `outdated` if an earlier release linked it. Only its list of pipelines can then be checked.
    """

    store: str
    ok: bool
    outdated: bool
    repaired: bool
    pipelines: int
    nodes: int
    faults: list[dict[str, str]]


class LoggedEdit(TypedDict):
    """One part of a node before and after a write. Where a past graph was compared, it has the `kind` of the edit."""

    field: str
    before: str | None
    after: str | None
    kind: NotRequired[str]


class LogEntry(TypedDict):
    """What one write did to one node. `change` is added, changed, removed, or kept for the state at a trim.

    `tags` are those after it, and `pipelines` the first few changed ones that reach the node. `user` ran the command,
    and `author` and `subject` are those of the git commit.
    """

    revision: int
    time: str
    command: str
    source: str | None
    commit: str | None
    user: str | None
    id: str
    name: str
    type: str
    change: str
    tags: list[str]
    added: list[str]
    removed: list[str]
    details: list[str]
    pipelines: list[str]
    author: str | None
    subject: str | None
    edits: list[LoggedEdit]


class Period(TypedDict):
    """A time in which a node held a tag. `lost` is None while it still does."""

    id: str
    name: str
    type: str
    gained: LogEntry
    lost: LogEntry | None


class History(TypedDict):
    target: str | None
    tag: str | None
    since: str | None
    until: str | None
    trimmed_before: str | None
    entries: list[LogEntry]
    held: NotRequired[list[Period]]
    upstream: NotRequired[bool]
    column: NotRequired[str | None]
    gaps: NotRequired[list[Gap]]


class Trimmed(TypedDict):
    before: str
    deleted: int
    kept: int

"""The settings as values."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Literal

from teckel_graph.diagnostics import Diagnostic, InvalidInput, Severity, did_you_mean
from teckel_graph.graph import merged_column_tags
from teckel_graph.settings.catalogs import CatalogSettings
from teckel_graph.settings.warehouses import DbtProject, SqlFiles

CODE = "E-X-SETTINGS"
RULE_NAMES = (
    "unsafe-removal",
    "unclassified-read",
    "deprecated-read",
    "double-overwrite",
    "unresolved-reference",
    "near-miss-location",
    "possible-match",
    "unread-exposure",
)

RuleSeverity = Severity | Literal["off"]


@dataclass(frozen=True, slots=True)
class ServerSettings:
    """The Neo4j server that a `[server]` table names, by `uri`, `uri_env` or `env_file`.

    A field that ends in `_env` holds the name of an environment variable.
    """

    uri: str | None = None
    uri_env: str | None = None
    username: str | None = None
    username_env: str | None = None
    password_env: str | None = None
    database: str | None = None
    ca_file: Path | None = None
    env_file: Path | None = None


@dataclass(frozen=True, slots=True)
class Policy:
    """A user's rule about one tag, such as "no PII in the public bucket".

    Exactly one of `deny`, `require_owner` and `restrict_removal` holds the tag. The tuples hold `*` patterns.
    """

    name: str
    severity: Severity = "error"
    deny: str | None = None
    dataset: tuple[str, ...] = ()
    exposure: tuple[str, ...] = ()
    namespace: tuple[str, ...] = ()
    enrich: tuple[str, ...] = ()
    require_owner: str | None = None
    restrict_removal: str | None = None
    allow: tuple[str, ...] = ()
    line: int | None = None


@dataclass(frozen=True, slots=True)
class Waiver:
    """An accepted breach of a built-in rule or a policy. `until` is the last day on which it is accepted."""

    rule: str
    node: str
    reason: str
    until: date | None = None
    line: int | None = None


@dataclass(frozen=True, slots=True)
class Environment:
    """What an `[env.NAME]` table sets in place of the top level, or in addition to it."""

    server: ServerSettings | None = None
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    overlay: str | None = None
    base: str | None = None
    aliases: Mapping[str, str] = field(default_factory=dict)
    dataset_tags: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    column_tags: Mapping[str, Mapping[str, tuple[str, ...]]] = field(default_factory=dict)
    catalogs: Mapping[str, CatalogSettings] = field(default_factory=dict)
    dbt: tuple[DbtProject, ...] = ()
    sql: tuple[SqlFiles, ...] = ()


@dataclass(frozen=True, slots=True)
class Settings:
    """A project's settings. `root` is the folder of `file`, and `rules` holds only the severities that it sets."""

    file: Path | None = None
    root: Path | None = None
    source: str | None = None
    base: str | None = None
    aliases: Mapping[str, str] = field(default_factory=dict)
    masking_functions: tuple[str, ...] = ()
    dataset_tags: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    column_tags: Mapping[str, Mapping[str, tuple[str, ...]]] = field(default_factory=dict)
    protected_tags: tuple[str, ...] = ()
    stale_after: timedelta = timedelta(days=7)
    unconfirmed_columns: Literal["gap", "unknown"] = "gap"
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    server: ServerSettings | None = None
    environments: Mapping[str, Environment] = field(default_factory=dict)
    environment: str | None = None
    policies: tuple[Policy, ...] = ()
    rules: Mapping[str, RuleSeverity] = field(default_factory=dict)
    waivers: tuple[Waiver, ...] = ()
    catalogs: Mapping[str, CatalogSettings] = field(default_factory=dict)
    dbt: tuple[DbtProject, ...] = ()
    sql: tuple[SqlFiles, ...] = ()
    warnings: tuple[Diagnostic, ...] = field(default=(), compare=False)  # shown by the commands that read files

    @property
    def overlay_pattern(self) -> str | None:
        return self.environments[self.environment].overlay if self.environment else None

    @property
    def other_overlay_patterns(self) -> tuple[str, ...]:
        """The overlays of the environments that are not chosen, which are no pipelines either."""
        patterns = (environment.overlay for environment in self.environments.values())
        return tuple(dict.fromkeys(pattern for pattern in patterns if pattern and pattern != self.overlay_pattern))

    def catalog(self, target: str) -> CatalogSettings:
        return self.catalogs.get(target, CatalogSettings())

    def for_environment(self, name: str | None) -> Settings:
        """These settings with `[env.NAME]` applied. Its server replaces the top-level one whole; its tags add up."""
        if name is None or name == self.environment:
            return self
        if self.environment:
            raise ValueError(f"the settings are already those of environment '{self.environment}'")
        if name not in self.environments:
            raise InvalidInput([self._unknown_environment(name)])
        chosen = self.environments[name]
        added_tags = {
            location: tuple(dict.fromkeys((*self.dataset_tags.get(location, ()), *tags)))
            for location, tags in chosen.dataset_tags.items()
        }
        return replace(
            self,
            environment=name,
            server=chosen.server or self.server,
            variables={**self.variables, **chosen.variables},
            base=chosen.base or self.base,
            aliases={**self.aliases, **chosen.aliases},
            catalogs={**self.catalogs, **chosen.catalogs},
            dbt=chosen.dbt or self.dbt,
            sql=chosen.sql or self.sql,
            dataset_tags={**self.dataset_tags, **added_tags},
            column_tags=merged_column_tags([*self.column_tags.items(), *chosen.column_tags.items()]),
        )

    def _unknown_environment(self, name: str) -> Diagnostic:
        known = f"the known ones are {', '.join(self.environments)}" if self.environments else "none is defined"
        remedy = did_you_mean(name, self.environments) or f"add [env.{name or 'NAME'}] to teckel-graph.toml"
        file = str(self.file) if self.file else None
        return Diagnostic("error", CODE, f"there is no environment '{name}'; {known}", file, suggestion=remedy)

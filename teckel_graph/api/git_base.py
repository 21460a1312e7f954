"""`diff --base`: compares files with the same paths at a git ref, with no database.

The ref's files are copied to a temporary folder, so that overlays, links and settings are read there as anywhere.
"""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from teckel_graph.api.store import FileOptions, Paths, Workspace
from teckel_graph.diagnostics import InvalidInput, UsageError
from teckel_graph.frontends import Source, find_source, git
from teckel_graph.frontends.registry import SUFFIXES
from teckel_graph.results import Gap
from teckel_graph.review.diff import diff
from teckel_graph.review.results import Diff
from teckel_graph.settings import FILE_NAME, Settings, load_settings
from teckel_graph.store.transaction import Transaction
from teckel_graph.sync.input_files import InputFiles, Permissions
from teckel_graph.sync.proposal import propose, relative_to


def diff_against(ref: str, workspace: Workspace, paths: Paths, files: FileOptions) -> Diff:
    given = [Path(os.path.expanduser(path)) for path in ([paths] if isinstance(paths, str | Path) else paths)]
    top = _repository(given)
    settings = workspace.settings
    # Both sides know their files by their paths from the top of the repository, so that their ids agree.
    source = Source(find_source(top, files.get("source") or settings.source, None).name, top)
    with TemporaryDirectory(prefix="teckel-graph-") as temporary:
        checkout = _Checkout(ref, top, Path(temporary).resolve() / "files")
        earlier = checkout.input_files(workspace, given, files, source)
        base = propose(Transaction(), earlier, Permissions(keep_going=True))
        # A path that only the ref has is a deletion.
        kept = [path for path in given if os.path.lexists(path) or not os.path.lexists(checkout.path_of(path))]
    current = workspace.input_files(kept, files, True, source) if kept else _no_files(workspace, earlier, source)
    current.diagnostics[:] = [item for item in current.diagnostics if item.code != "E-X-PRUNE"]
    proposal = relative_to(base, propose(Transaction(), current, Permissions()))
    result = diff(Transaction(), proposal, source.name, settings)

    gaps = [_gap("no-store", ref, "only the given files are compared, so readers elsewhere are not known", [])]
    if refused := sorted(base.selection.refused):
        gaps.append(_gap("skipped-files", ref, f"these files are invalid at {ref}, so they count as new", refused))
    if ignored := git.ignored(top, current.files):
        gaps.append(_gap("skipped-files", ref, "git ignores these files, so they count as new", ignored))
    result["gaps"] = [*(gap for gap in result["gaps"] if gap["kind"] != "empty-store"), *gaps]
    return result


class _Checkout:
    """The files of a ref, copied from the repository at `top` into `folder`."""

    def __init__(self, ref: str, top: Path, folder: Path) -> None:
        self._ref, self._top, self._folder = ref, top, folder
        folder.mkdir()
        commit = git.commit_of(top, ref)
        if commit is None and ref == "HEAD":  # a hook runs before the first commit too
            return
        if commit is None:
            raise UsageError(f"git knows no commit '{ref}'. Check the name, and in a shallow clone fetch it first.")
        if not git.check_out(top, commit, {*SUFFIXES, Path(FILE_NAME).suffix}, folder):
            raise UsageError(f"git cannot read the files of '{ref}'. Run `git checkout {commit}` to see why.")

    def path_of(self, path: Path) -> Path:
        """Where the copy of a path is. One outside the repository has no past, and stays as it is."""
        absolute = Path(os.path.abspath(path))
        for spelling in (absolute, absolute.parent.resolve() / absolute.name, absolute.resolve()):
            if spelling.is_relative_to(self._top):
                return self._folder / spelling.relative_to(self._top)
        return absolute

    def input_files(self, workspace: Workspace, given: list[Path], files: FileOptions, source: Source) -> InputFiles:
        earlier = Workspace(None, None, {})
        earlier.settings = self._settings(workspace)
        overlays = [copy for overlay in files.get("overlays", ()) if (copy := self.path_of(Path(overlay))).exists()]
        options: FileOptions = {**files, "overlays": overlays, "strict": False}
        return earlier.input_files(list(map(self.path_of, given)), options, True, replace(source, root=self._folder))

    def _settings(self, workspace: Workspace) -> Settings:
        file = workspace.settings.file
        try:
            if file and self.path_of(file).exists():
                settings = load_settings(self.path_of(file), self._folder)
            else:
                settings = load_settings(None, self.path_of(Path.cwd()))
        except InvalidInput as error:
            raise InvalidInput(
                replace(item, file=f"{FILE_NAME} at {self._ref}") for item in error.diagnostics
            ) from None
        if workspace.environment in settings.environments:
            return settings.for_environment(workspace.environment)
        return settings


def _repository(paths: list[Path]) -> Path:
    start = Path(os.path.abspath(paths[0] if paths else "."))
    top = git.top_level(next(folder for folder in (start, *start.parents) if folder.is_dir()))
    if top is None:
        raise UsageError(f"--base needs git and a repository, and {start} lies in none.")
    return top.resolve()


def _no_files(workspace: Workspace, earlier: InputFiles, source: Source) -> InputFiles:
    return InputFiles([], workspace.settings, earlier.options, source, prune=False)


def _gap(kind: str, ref: str, message: str, files: list[str]) -> Gap:
    return {"kind": kind, "id": ref, "message": message, "nodes": files}

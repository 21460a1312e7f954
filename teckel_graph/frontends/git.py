"""What git knows of a folder. Each function has an answer where there is no repository, or no git."""

from __future__ import annotations

import getpass
import os
import re
import subprocess
from collections.abc import Collection, Iterable
from pathlib import Path

from teckel_graph.credentials import scrub, scrub_location

_LINK_MODE = "120000"


def top_level(folder: Path) -> Path | None:
    found = _output(folder, "rev-parse", "--show-toplevel")
    return Path(found) if found else None


def remote_name(folder: Path) -> str | None:
    """The `owner/repo` of the remote `origin`, or else of the first remote."""
    lines = (_output(folder, "config", "--get-regexp", r"^remote\..*\.url$") or "").splitlines()
    urls = dict(line.partition(" ")[::2] for line in reversed(lines))
    return repository_name(urls.get("remote.origin.url") or urls[min(urls)]) if urls else None


def repository_name(url: str) -> str | None:
    """The last two segments of a remote's path, which are the same over SSH and HTTPS and hold no credential."""
    url = scrub_location(url.strip()).replace("\\", "/")
    path = url.partition("://")[2].partition("/")[2] if "://" in url else url.rpartition(":")[2]
    segments = [part for part in re.split("[?#]", path)[0].split("/") if part not in ("", ".", "..", "_git", ".git")]
    return "/".join(segments[-2:]).removesuffix(".git") or None


def head_commit(folder: Path) -> str | None:
    return _output(folder, "rev-parse", "--verify", "--quiet", "HEAD")


def commit_of(folder: Path, ref: str) -> str | None:
    """The commit that a branch, a tag or another revision names."""
    return _output(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")


def check_out(top: Path, commit: str, suffixes: Collection[str], target: Path) -> bool:
    """Copies a commit's links, and its files with these suffixes, into a folder. Returns whether that worked.

    It uses an index of its own, beside that folder, and so leaves the repository as it is.
    """
    index = target.with_name("index")
    read = _run(top, "read-tree", commit, index=index)
    listed = _run(top, "ls-files", "--stage", "-z", index=index)
    if not (read and listed) or read.returncode or listed.returncode:
        return False
    entries = (entry.partition("\t") for entry in listed.stdout.split("\0"))
    names = [name for mode, _, name in entries if mode.startswith(_LINK_MODE) or Path(name).suffix.lower() in suffixes]
    copied = _run(top, "checkout-index", f"--prefix={target}/", "-z", "--stdin", names=names, index=index)
    return copied is not None and copied.returncode == 0


def ignored(top: Path, names: Iterable[str]) -> list[str]:
    """Those of these files that git ignores, and that so are in no commit."""
    result = _run(top, "check-ignore", "-z", "--stdin", names=names)
    return list(filter(None, result.stdout.split("\0"))) if result else []


def author_and_subject(folder: Path, commit: str) -> tuple[str | None, str | None]:
    """A commit's author, as `Name <address>`, and the first line of its message, without credentials."""
    shown = _output(folder, "show", "-s", "--no-show-signature", "--format=%an <%ae>%n%s", "--end-of-options", commit)
    author, _, subject = (shown or "").partition("\n")
    return author or None, scrub(subject) or None


def is_ancestor(folder: Path, older: str, newer: str) -> bool | None:
    """Whether `newer` is or descends from `older`. None if git cannot tell, as in a shallow clone."""
    result = _run(folder, "merge-base", "--is-ancestor", "--end-of-options", older, newer)
    if result is None or result.returncode not in (0, 1):
        return None
    if result.returncode == 1 and _output(folder, "rev-parse", "--is-shallow-repository") == "true":
        return False if _output(folder, "merge-base", "--end-of-options", older, newer) else None
    return result.returncode == 0


def current_user(folder: Path) -> str:
    try:
        return _output(folder, "config", "user.email") or _output(folder, "config", "user.name") or getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "unknown"


def _output(folder: Path, *arguments: str) -> str | None:
    result = _run(folder, *arguments)
    return result.stdout.strip() or None if result and result.returncode == 0 else None


def _run(
    folder: Path, *arguments: str, names: Iterable[str] = (), index: Path | None = None
) -> subprocess.CompletedProcess[str] | None:
    if not os.path.isdir(folder):  # Posted events have no folder, and should not each wait for git to say so.
        return None
    try:
        return subprocess.run(
            ["git", "-C", str(folder), *arguments],
            input="\0".join(names),
            env=os.environ | {"GIT_INDEX_FILE": str(index)} if index else None,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=30,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None


def commit_time(folder: Path, commit: str) -> int | None:
    """In seconds since the epoch."""
    seconds = _output(folder, "show", "--no-patch", "--no-show-signature", "--format=%ct", "--end-of-options", commit)
    return int(seconds) if seconds and seconds.isdigit() else None

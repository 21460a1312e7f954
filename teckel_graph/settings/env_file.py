"""A file of `NAME=value` lines, such as the credentials that Aura offers for download. Nothing in it is expanded."""

from __future__ import annotations

import re
from pathlib import Path

from teckel_graph.diagnostics import DatabaseUnavailable
from teckel_graph.settings.text import decode

_ASSIGNMENT = re.compile(r"(?:export\s+)?([A-Za-z_][\w.-]*)\s*=\s*(.*)")
_QUOTED = re.compile(r"""(["'])(.*?)\1(?:\s+#.*)?""")


def read_env_file(file: Path) -> dict[str, str]:
    try:
        text = decode(file.read_bytes())
    except (OSError, UnicodeDecodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise DatabaseUnavailable(f"Cannot read the env file {file}: {cause}. Check that path.") from None
    variables = {}
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if match := _ASSIGNMENT.fullmatch(line):
            quoted = _QUOTED.fullmatch(match[2])
            variables[match[1]] = quoted[2] if quoted else re.split(r"\s+#", match[2])[0]
        elif line and not line.startswith("#"):
            # The line may be a password, so it is not shown.
            raise DatabaseUnavailable(f"{file}:{number}: not a line of an env file. Write NAME=value.")
    return variables

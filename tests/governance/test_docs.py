"""The pages' walk-throughs are played on a copy of `examples/`, and their workflow is checked."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import typer
import yaml

from teckel_graph.cli import application
from tests.support.product import ROOT, cli

PAGES = [ROOT / "docs" / name for name in ("governance.md", "pull-requests.md")]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def apply(patch):
    for name, body in re.findall(r"^--- (.*)\n((?:(?!--- ).*\n)+)", patch, re.MULTILINE):
        old, new = ("".join(line[1:] for line in body.splitlines(True) if line[0] != sign) for sign in "+-")
        text = Path(name).read_text(encoding="utf-8")
        assert text.count(old) == 1
        Path(name).write_text(text.replace(old, new), encoding="utf-8")


def played(block):
    """A block of the page, with the output that its commands have now."""
    kind, text = block.groups()
    if kind == "diff":
        apply(text)
    elif kind == "console":
        text = ""
        for command in re.findall(r"^\$ teckel-graph (.*)$", block[2], re.MULTILINE):
            out = cli(*shlex.split(command.removesuffix(" > /dev/null")), code=None).out
            text += f"$ teckel-graph {command}\n{'' if command.endswith('/dev/null') else out}"
    return f"```{kind}\n{text}```"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_output_on_the_page_is_true(examples, page):
    text = page.read_text(encoding="utf-8")
    assert BLOCK.sub(played, text) == text


def test_the_workflow_is_valid(tmp_path):
    (text,) = (body for kind, body in BLOCK.findall(PAGES[1].read_text(encoding="utf-8")) if kind == "yaml")
    scripts = "\n".join(step.get("run", "") for step in yaml.safe_load(text)["jobs"]["review"]["steps"])
    calls = [shlex.split(call) for call in re.findall(r"^teckel-graph ([^>\n]*)", scripts, re.MULTILINE)]
    commands = typer.main.get_command(application(["check", "diff"])).commands
    assert {commands[name].make_context(name, words).params["format"] for name, *words in calls} == {
        "markdown",
        "sarif",
    }
    if actionlint := shutil.which("actionlint"):
        (tmp_path / "lineage.yml").write_text(text, encoding="utf-8")
        result = subprocess.run([actionlint, "lineage.yml"], cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("name", ["why", "check", "diff"])
def test_every_flag_is_documented(name):
    pages = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    own, shared = (
        set(re.findall(r"^  (--[a-z-]+)", cli(command, "--help").out, re.M)) for command in (name, "sources")
    )
    assert own - shared and not [flag for flag in own - shared if flag not in pages]

import glob
import re
import shlex
import subprocess
import sys

import pytest

import teckel_graph
from teckel_graph.cli import COMMANDS
from tests.project.interface import flags_of
from tests.support.neo4j import run
from tests.support.product import ROOT, cli

PAGES = {page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[ROOT / page], re.DOTALL)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_flag_is_documented(name):
    assert f"`{name}" in PAGES[ROOT / "docs/commands.md"]
    assert flags_of(name) <= {flag for text in PAGES.values() for flag in re.findall(r"--[a-z-]+", text)}
    assert "Usage:" in cli(*name.split(), "--help").out


def test_every_command_line_in_the_manual_has_real_flags():
    lines = [
        line for text in PAGES.values() for line in re.findall(r"(?:^|`|\$ )teckel-graph ([^`#|>\n]+)", text, re.M)
    ]
    assert len(lines) > 30
    for line in lines:
        if name := next((name for name in COMMANDS if line.split()[: len(name.split())] == name.split()), None):
            assert set(re.findall(r"--[a-z-]+", line)) <= flags_of(name) | {"--help"}, line


def test_every_public_name_is_documented():
    assert [name for name in teckel_graph.__all__ if f"`{name}" not in PAGES[ROOT / "docs/python.md"]] == []


def test_every_link_leads_somewhere():
    for page, text in PAGES.items():
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / path).resolve() if path else page
            assert target.exists(), (page, path)
            if anchor:
                titles = re.findall(r"^#+ (.*)", PAGES[target], re.MULTILINE)
                assert anchor in {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}, anchor
    assert all(f"(docs/{page.name}" in PAGES[ROOT / "README.md"] for page in ROOT.glob("docs/*.md"))


def test_the_readme_and_the_python_page_run(examples, empty_neo4j, capsys):
    for line in blocks("README.md", "sh")[1].splitlines():
        words = [match for word in shlex.split(line, comments=True)[1:] for match in glob.glob(word) or [word]]
        assert cli(*words, *(["--output", "page.html"] if words == ["view"] else [])).out
    for page in ("README.md", "docs/graph-model.md"):
        assert ["teckel://shop.public/regional_sales"] in run(empty_neo4j, blocks(page, "cypher")[0])
    exec(blocks("docs/python.md", "python")[0], {})
    assert "mailing_service" in capsys.readouterr().out


def test_a_small_impact_loads_no_parser(examples):
    program = "import sys, teckel_graph; teckel_graph.impact('raw_customers'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert {"yaml", "pydantic", "sqlglot", "rich"}.isdisjoint(loaded)


def test_an_ingest_of_unchanged_files_loads_no_parser(examples):
    program = "import sys, teckel_graph; print(teckel_graph.ingest('revenue.yaml')['unchanged'][0], *sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert loaded[0].endswith("revenue")
    assert {"yaml", "pydantic", "sqlglot"}.isdisjoint(loaded)

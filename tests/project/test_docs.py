"""The examples in the README and the docs run as they stand."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import qbs
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, tmp_path, monkeypatch):
    """Blocks marked python, sh and toml share one folder. Those marked bash need more than qbs."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    text, names = page.read_text(), {}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", text, re.M | re.S):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        elif language == "sh":
            subprocess.run(["sh", "-ec", code], check=True)
        elif language == "toml":
            Path("plan.toml").write_text(code)
    links = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_api_page_lists_every_public_name():
    page = (ROOT / "docs/api.md").read_text()
    assert [name for name in qbs.__all__ if not re.search(rf"`{name}\b", page)] == []
    assert all(getattr(qbs, name).__doc__ for name in qbs.__all__)

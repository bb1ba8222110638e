import re

import pdoc.doc

import tsp_core
from tests.support import ROOT


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pages = "".join((ROOT / "docs" / name).read_text() for name in ("python.md", "tuning.md"))
    examples = re.findall(r"```python\n(.*?)```", pages, re.S)
    exec("\n".join(examples), {})
    assert {path.name for path in tmp_path.iterdir()} == {"route.svg", "report.html", "trials.csv"}


def test_every_link_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)


def test_the_api_reference_documents_every_keyword():
    assert all(hasattr(tsp_core, name) for name in tsp_core.__all__)
    page = pdoc.doc.Module.from_name("tsp_core")
    for name in ("solve", "minimize", "fit"):
        function = page.members[name]
        for keyword in function.signature.parameters:
            assert re.search(rf"\b{keyword}\b", function.docstring)
    assert set(page.members) >= set(tsp_core.__all__)

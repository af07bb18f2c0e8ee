import runpy
from pathlib import Path


def test_the_reference_pages_are_current():
    pages = runpy.run_path(str(Path(__file__).parents[1] / "docs/write_reference.py"))["pages"]()
    stale = [page.name for page, text in pages.items() if page.read_text("utf-8") != text]
    assert len(pages) == 2 and not stale, "run: make docs"

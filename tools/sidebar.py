"""The site's sidebar, and each page's links to its neighbours.

Quarto renders the whole sidebar again for every page, which would be two thirds of the build.
So it is given an empty one, and the outline in _quarto.yml is put into the finished pages.
"""

import posixpath
import re
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

from api_pages import read, source
from check_site import page_name


class Page(NamedTuple):
    title: str
    address: str

    def link(self, here: "Page", attributes: str) -> str:
        href = posixpath.relpath(self.address, posixpath.dirname(here.address))
        return f'<a href="{href}" {attributes}>{escape(self.title)}</a>'


class Section(NamedTuple):
    title: str
    contents: "Outline"


Outline = list[Page | Section]


def page_of(notebook: Path, notebooks: Path, title: str | None) -> Page:
    heading = source(read(notebook)["cells"][0]).splitlines()[0].removeprefix("# ")
    address = notebook.relative_to(notebooks).with_name(page_name(notebook))
    return Page(title or heading.replace("`", ""), address.as_posix())


def outline_of(contents: Any, notebooks: Path) -> Outline:
    """From Quarto's form: patterns of files, `text` with `href`, and `section` with `contents`."""
    if isinstance(contents, list):
        return [entry for each in contents for entry in outline_of(each, notebooks)]
    entry = {"href": contents} if isinstance(contents, str) else contents
    if "section" in entry:
        return [Section(entry["section"], outline_of(entry["contents"], notebooks))]
    found = sorted(path for path in notebooks.glob(entry["href"]) if path.suffix == ".ipynb")
    return [page_of(path, notebooks, entry.get("text")) for path in found]


def pages_in(outline: Outline) -> Iterator[Page]:
    for entry in outline:
        yield from [entry] if isinstance(entry, Page) else pages_in(entry.contents)


def menu(outline: Outline, here: Page, is_top: bool = True) -> str:
    """The front page opens the top sections, and any other page those that it lies in."""
    items = []
    for entry in outline:
        if isinstance(entry, Page):
            current = ' aria-current="page"' * (entry == here)
            items.append(entry.link(here, f'class="sidebar-link"{current}'))
        else:
            is_open = here in pages_in(entry.contents) or (is_top and here == outline[0])
            inside = f"<summary>{escape(entry.title)}</summary>{menu(entry.contents, here, False)}"
            items.append(f"<details{' open' * is_open}>{inside}</details>")
    return f"<ul>{''.join(f'<li>{item}</li>' for item in items)}</ul>"


def add_to(site: Path, outline: Outline) -> None:
    pages = list(pages_in(outline))
    for before, here, after in zip([None, *pages], pages, [*pages[1:], None], strict=False):
        neighbours = {"prev": before, "next": after}
        links = "".join(to.link(here, f'rel="{way}"') for way, to in neighbours.items() if to)
        text = (site / here.address).read_text(encoding="utf-8")
        start, end = re.split(r'(?s)(?<=<div class="sidebar-menu-container">).*?</ul>', text)
        body, rest = end.rsplit("</main>", 1)  # an earlier one is in a viewer's frame
        end = f'{body}<nav class="neighbours">{links}</nav></main>{rest}'
        (site / here.address).write_text(start + menu(outline, here) + end, encoding="utf-8")

"""Checks a built site: a page for each notebook, each once in the sidebar, and no dead link."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit


class Page(HTMLParser):
    """What one page links to or loads, and the anchors that it offers."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.links: set[str] = set()
        self.loads: set[str] = set()
        self.sidebar: list[str] = []
        self.anchors = {"", "top"}
        self.frames: list[str] = []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value for name, value in attrs if value}
        self.anchors.add(given.get("id", ""))
        if "srcdoc" in given:
            self.frames.append(given["srcdoc"])
        if "src" in given:
            self.loads.add(given["src"])
        if "href" in given:
            is_style = given.get("rel") == "stylesheet"
            (self.loads if is_style else self.links).add(given["href"])
            if "sidebar-link" in given.get("class", ""):
                self.sidebar.append(given["href"])


def page_name(notebook: Path) -> str:
    """nbdev drops a notebook's number, so that a page keeps its address."""
    return re.sub(r"^\d+[a-z0-9]*_", "", notebook.stem.lower()) + ".html"


def target_of(link: str, page: Path) -> Path:
    path = unquote(urlsplit(link).path)
    target = (page.parent / path).resolve() if path else page
    return target / "index.html" if target.is_dir() else target


def link_faults(site: Path, pages: dict[Path, Page]) -> Iterator[str]:
    for path, page in pages.items():
        name = path.relative_to(site)
        if not all(frame.rstrip().endswith("</html>") for frame in page.frames):
            yield f"{name} has a frame that is cut short"
        for link in sorted(page.links | page.loads):
            parts = urlsplit(link)
            if parts.netloc and link in page.loads:
                yield f"{name} needs the network, for {link}"
            if parts.scheme or parts.netloc:
                continue
            target = target_of(link, path)
            if not (target.is_file() and target.is_relative_to(site)) or target.suffix == ".ipynb":
                yield f"{name} has a dead link: {link}"
            elif target in pages and unquote(parts.fragment) not in pages[target].anchors:
                yield f"{name} links to a missing anchor: {link}"


def faults(site: Path, notebooks: Path) -> Iterator[str]:
    site = site.resolve()
    pages = {path: Page(path) for path in sorted(site.rglob("*.html"))}
    wanted = [
        site / path.parent.relative_to(notebooks) / page_name(path)
        for path in notebooks.rglob("*.ipynb")
        if ".ipynb_checkpoints" not in path.parts
    ]
    if (front := site / "index.html") not in pages:
        yield "There is no front page. nbdev finds none in a folder whose name starts with a dot."
        return
    listed = [target_of(link, front) for link in pages[front].sidebar]
    for paths, fault in (
        ({path for path in wanted if wanted.count(path) > 1}, "is the page of two notebooks"),
        (set(wanted) - set(pages), "wasn't built"),
        (set(pages) - set(wanted), "comes from no notebook"),
        (set(pages) - set(listed), "isn't in the sidebar; add its room to _quarto.yml"),
        ({path for path in listed if listed.count(path) > 1}, "is in the sidebar twice"),
    ):
        yield from (f"{path.relative_to(site)} {fault}" for path in sorted(paths))
    yield from link_faults(site, pages)

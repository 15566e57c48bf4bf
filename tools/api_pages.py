"""A page for each public name, from its signature, its docstring and its example in nbs/api/."""

import inspect
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from docstrings import Doc, doc_of, parameters_of, public_names

Cell = dict[str, Any]
LONGEST_SIGNATURE = 80


class Group(NamedTuple):
    """A notebook of examples: its opening, the set-up that they share, and each name's cells."""

    opening: list[Cell]
    set_up: Cell
    examples: dict[str, list[Cell]]


def read(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_text(encoding="utf-8")))


def source(cell: Cell) -> str:
    return "".join(cell["source"])


def prose(text: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": text}


def group_of(notebook: Path) -> Group:
    opening: list[Cell] = []
    examples: dict[str, list[Cell]] = {}
    section = opening
    for cell in read(notebook)["cells"]:
        if heading := re.match(r"## (lt\.[\w.]+)\s*", source(cell)):
            section = examples[heading[1]] = []
            cell = prose(source(cell)[heading.end() :])
        if source(cell):
            section.append(cell)
    return Group(opening[:-1], opening[-1], examples)


def file_name(name: str) -> str:
    """Addresses are in lower case, so `lt.Sweep` needs another than `lt.sweep`."""
    stem = name.removeprefix("lt.").replace(".", "-")
    return f"{stem}.ipynb" if stem.islower() else f"class-{stem.lower()}.ipynb"


def signature(name: str, thing: Any) -> str:
    text = str(inspect.Signature(parameters_of(thing)))
    if len(name + text) > LONGEST_SIGNATURE:
        parts = re.split(r", (?![^(]*\))", text[1:-1])
        text = "(\n" + "".join(f"    {part},\n" for part in parts) + ")"
    return f"```python\n{name}{text}\n```"


def table(heading: str, rows: dict[str, str]) -> str:
    lines = [f"| `{name}` | {text.replace('|', '/')} |" for name, text in rows.items()]
    return "\n".join([f"| {heading} | meaning |", "|---|---------|", *lines]) if rows else ""


def call_text(doc: Doc) -> Iterator[str]:
    yield doc.details
    yield table("argument", doc.arguments)
    yield doc.returns and f"**Returns.** {doc.returns}"


def description(name: str, thing: Any) -> Iterator[str]:
    doc = doc_of(thing)
    if doc.arguments or not inspect.isclass(thing):
        yield signature(name, thing)
    yield from call_text(doc)
    if inspect.isclass(thing):
        public = {kind: each for each, kind in public_names().items()}
        if base := next((public[each] for each in thing.__mro__[1:] if each in public), None):
            yield f"It is a kind of `{base}`."
    yield table("attribute", doc.attributes)
    yield "## Methods" * bool(doc.methods)
    for each in doc.methods:
        method = getattr(thing, each)
        yield f"### `{each}{inspect.Signature(parameters_of(method))}` {{#{each}}}"
        yield from (doc_of(method).summary, *call_text(doc_of(method)))


def defined_in(thing: Any, notebooks: Path) -> str:
    room, _, module = thing.__module__.removeprefix("lt_sdk.").rpartition(".")
    module = module.removesuffix("_pb2")
    pattern = f"{room.replace('.', '/')}/[0-9][0-9]_{module}.ipynb" if room else f"{module}/*.ipynb"
    path = max(notebooks.glob(pattern)).relative_to(notebooks).as_posix()
    return f"It is defined and explained in [`nbs/{path}`](../{path})."


def page(name: str, thing: Any, group: Group, notebooks: Path) -> list[Cell]:
    return [
        prose(f"# {name}\n\n> {doc_of(thing).summary}"),
        prose("\n\n".join(filter(None, [*description(name, thing), "## Example"]))),
        *(cell for cell in group.examples[name] if cell["cell_type"] == "markdown"),
        group.set_up,
        *(cell for cell in group.examples[name] if cell["cell_type"] == "code"),
        prose(defined_in(thing, notebooks)),
    ]


def write(path: Path, cells: list[Cell], like: dict[str, Any]) -> None:
    numbered = [cell | {"id": f"cell{index}"} for index, cell in enumerate(cells)]
    path.write_text(json.dumps(like | {"cells": numbered}), encoding="utf-8")


def write_pages(notebooks: Path) -> list[dict[str, Any]]:
    """Splits each notebook of examples into its names' pages, and returns those for the sidebar."""
    names, sections = public_names(), []
    for path in sorted((notebooks / "api").glob("*.ipynb")):
        group, notebook = group_of(path), read(path)
        for name in group.examples:
            cells = page(name, names[name], group, notebooks)
            write(path.with_name(file_name(name)), cells, notebook)
        listed = table("name", {name: doc_of(names[name]).summary for name in group.examples})
        write(path, [*group.opening, prose(listed)], notebook)
        title = source(group.opening[0]).splitlines()[0].removeprefix("# ")
        overview = {"text": "Overview", "href": f"api/{path.name}"}
        pages = [f"api/{file_name(name)}" for name in group.examples]
        sections.append({"section": title, "contents": [overview, *pages]})
    return sections


def link_names(notebooks: Path) -> None:
    """Makes each `lt.name` in the prose a link to its page."""
    pages = {name: notebooks / "api" / file_name(name) for name in public_names()}
    # Code blocks, links, headings and subtitles are matched only so that they are left alone.
    mention = re.compile(r"^```(?s:.*?)^```|\[[^\]\n]*\]\(|^[#>].*|`(lt\.[\w.]+)`", re.M)
    for path in notebooks.rglob("*.ipynb"):

        def linked(found: re.Match[str], here: Path = path) -> str:
            if (target := pages.get(found[1], here)) == here:
                return found[0]
            return f"[{found[0]}]({Path(os.path.relpath(target, here.parent)).as_posix()})"

        notebook = read(path)
        for cell in notebook["cells"]:
            if cell["cell_type"] == "markdown":
                cell["source"] = mention.sub(linked, source(cell))
        path.write_text(json.dumps(notebook), encoding="utf-8")

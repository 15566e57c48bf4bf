"""Writes measured figures into the reference's tables, and quotes a few of them in the README.

A figure's place is a column's heading and the first cells of a row, both written by hand.
Run on its own, this only renews the README's quotations.
"""

import fcntl
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[1]
Row = str | tuple[str, ...]

# The README's rows, each with the row and the column that it quotes.
HEADLINES: dict[str, tuple[Row, str]] = {
    "MNIST images on which `delta` gives the class that Lightelligence published": (
        "images with the published class",
        "result",
    ),
    "Clocks of ResNet-50 that Lightelligence published": ("ResNet-50 v1.5", "published"),
    "The same from our compiler, on `delta` without our extension": (
        "`fuse_residuals`",
        "ResNet-50 on delta",
    ),
    "Photographs on which ResNet-18 keeps the float model's class on `bravo`": (
        ("ResNet-18", "bravo"),
        "float's class",
    ),
    "Worst error of `a100` against measured Llama layers": (
        "a layer of Llama-3-8B, or of Llama-2-70B on eight chips; prefill and decode",
        "worst",
    ),
    "Time to simulate ResNet-18 on `delta`, in float32 inferences of ONNX Runtime": (
        "ResNet-18 on delta, times ONNX Runtime",
        "value",
    ),
    "The same on `bravo-noisy`, with every source of error on": (
        "ResNet-18 on bravo-noisy, times ONNX Runtime",
        "value",
    ),
    "The same from its file and 32 calibration images to the first output on `bravo`": (
        "ResNet-18 on bravo, from file to first output, in inferences",
        "value",
    ),
}


def cells_of(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip()[1:-1].split("|")] if line[:1] == "|" else []


class Place(NamedTuple):
    """One cell of a Markdown table."""

    page: "Page"
    lines: list[str]
    line: int
    column: int

    @property
    def text(self) -> str:
        return cells_of(self.lines[self.line])[self.column]

    def write(self, text: str) -> None:
        cells, ending = cells_of(line := self.lines[self.line]), line.rpartition("|")[2]
        cells[self.column] = text
        self.lines[self.line] = f"| {' | '.join(cells)} |{ending}"
        self.page.save()


class Page:
    """A notebook or a Markdown file, as blocks of lines."""

    def __init__(self, path: Path) -> None:
        self.path, text = path, path.read_text(encoding="utf-8")
        self.notebook: Any = json.loads(text) if path.suffix == ".ipynb" else None
        cells = self.notebook["cells"] if self.notebook else [{"source": text.splitlines(True)}]
        self.blocks: list[list[str]] = [cell["source"] for cell in cells]

    def places(self, row: Row, column: str) -> Iterator[Place]:
        start = [row] if isinstance(row, str) else list(row)
        for lines in self.blocks:
            headings: list[str] = []
            for index, cells in enumerate(map(cells_of, lines)):
                headings = cells and (headings or cells)
                if column in headings and cells[: len(start)] == start:
                    yield Place(self, lines, index, headings.index(column))

    def save(self) -> None:
        as_json = json.dumps(self.notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"
        self.path.write_text(as_json if self.notebook else "".join(self.blocks[0]), "utf-8")


def reference(root: Path = ROOT) -> list[Page]:
    return [Page(path) for path in sorted(root.glob("nbs/reference/*.ipynb"))]


def place_of(row: Row, column: str, pages: Iterable[Page]) -> Place:
    found = [place for page in pages for place in page.places(row, column)]
    if len(found) != 1:
        raise LookupError(f"{len(found)} tables have the row {row!r} and the column {column!r}.")
    return found[0]


def quotations(root: Path = ROOT) -> Iterator[tuple[Place, str]]:
    """Each headline's place in the README, and what the reference says of it."""
    readme, pages = [Page(root / "README.md")], reference(root)
    for label, origin in HEADLINES.items():
        yield place_of(label, "figure", readme), place_of(*origin, pages).text


def quote(root: Path = ROOT) -> None:
    for place, text in quotations(root):
        place.write(text)


def record(row: Row, figures: Mapping[str, str], write: bool = True, root: Path = ROOT) -> None:
    """Prints one row's figures, by column, and finds their places even if it doesn't `write`."""
    print(row, dict(figures), flush=True)
    with Path(__file__).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Tests run side by side.
        pages = reference(root)
        places = [(place_of(row, column, pages), text) for column, text in figures.items()]
        if write:
            for place, text in places:
                place.write(text)
            quote(root)


if __name__ == "__main__":
    quote()

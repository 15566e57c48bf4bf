"""Runs every timed benchmark, and writes the table of the docs. Fails if a target is missed."""

import json
import os
import sys
from pathlib import Path

from figures import Figure, pinned
from pages import quote

PAGE = Path(__file__).resolve().parents[1] / "nbs/reference/02_benchmarks.ipynb"
HEADER = "| measure | value | target | from |\n|---|---|---|---|"


def write_table(found: list[Figure]) -> None:
    notebook = json.loads(PAGE.read_text(encoding="utf-8"))
    (cell,) = (each for each in notebook["cells"] if "".join(each["source"]).startswith(HEADER))
    cell["source"] = "\n".join([HEADER, *map(str, found)]).splitlines(keepends=True)
    text = json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)
    PAGE.write_text(text + "\n", encoding="utf-8")


def main() -> None:
    os.environ.update(TQDM_DISABLE="1", PYTHONWARNINGS="ignore")  # of random calibration data
    import chains  # A new process imports this file again, and mustn't load the library early.
    import compiler
    import finn
    import speed
    import training

    print(HEADER)
    found = []
    parts = compiler, chains, finn, training
    others = (each for part in parts for each in pinned(1, part.figures))
    for group in (speed.figures(), others):
        for figure in group:
            found.append(figure)
            print(figure, flush=True)
    write_table(found)
    quote()
    if missed := [figure.name for figure in found if figure.missed]:
        sys.exit(f"Missed: {'; '.join(missed)}")


if __name__ == "__main__":
    main()

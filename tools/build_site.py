"""Builds the documentation site into _docs/, and checks that every notebook became a page."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def with_quarto() -> list[str]:
    """What to put before a command so that it finds Quarto, which is fetched if it must be."""
    if shutil.which("quarto"):
        return []
    if not shutil.which("micromamba"):
        sys.exit("The site needs Quarto (https://quarto.org), or micromamba to fetch it.")
    prefix = ROOT / ".quarto-env"
    if not (prefix / "bin/quarto").exists():
        create = ["micromamba", "create", "-qy", "-p", str(prefix), "-c", "conda-forge", "quarto"]
        subprocess.run(create, check=True)
    return ["micromamba", "run", "-p", str(prefix)]


def main() -> None:
    nbdev_docs = str(Path(sys.executable).with_name("nbdev-docs"))
    subprocess.run([*with_quarto(), nbdev_docs], cwd=ROOT, check=True)
    notebooks = [
        path.relative_to(ROOT / "nbs")
        for path in (ROOT / "nbs").rglob("*.ipynb")
        if ".ipynb_checkpoints" not in path.parts
    ]
    pages = list((ROOT / "_docs").rglob("*.html"))
    if len(pages) != len(notebooks):
        sys.exit(
            f"{len(notebooks)} notebooks gave {len(pages)} pages. nbdev finds none under a "
            "folder whose name starts with a dot."
        )
    print(f"{len(pages)} pages in _docs/")


if __name__ == "__main__":
    main()

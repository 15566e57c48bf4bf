"""Writes lt_sdk/ from the notebooks or, with --check, fails if it differs from what they export."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROJECT_FILES = ("pyproject.toml", "settings.ini")


def write_blocks(root: Path, room: str, language: str) -> list[str]:
    """Joins each notebook's blocks of `language` into a file named after it, and lists those."""
    written = []
    for notebook in sorted((root / "nbs" / room).glob("*.ipynb")):
        cells = json.loads(notebook.read_text(encoding="utf-8"))["cells"]
        text = "\n".join("".join(cell["source"]) for cell in cells)
        if blocks := re.findall(rf"^```{language}\n(.*?)^```", text, flags=re.M | re.S):
            written.append(f"lt_sdk/{room}/{notebook.stem.split('_', 1)[1]}.{language}")
            note = f"Generated from nbs/{room}/{notebook.name}. Edit the notebook."
            header = f"/* {note} */\n" if language == "css" else f"// {note}\n"
            (root / written[-1]).write_text("\n".join([header, *blocks]), encoding="utf-8")
    return written


def write_schemas(root: Path) -> None:
    schemas = write_blocks(root, "proto", "proto")
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", "--python_out=.", "--pyi_out=."]
    subprocess.run([*protoc, *schemas], cwd=root, check=True)


def read_library(root: Path) -> dict[Path, bytes]:
    return {
        path.relative_to(root): path.read_bytes()
        for path in (root / "lt_sdk").rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def export_afresh() -> dict[Path, bytes]:
    """Exports into an empty folder, so that a deleted notebook leaves no module behind."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        shutil.copytree(ROOT / "nbs", root / "nbs", symlinks=True)
        for name in PROJECT_FILES:
            shutil.copy(ROOT / name, root)
        (root / "lt_sdk/proto").mkdir(parents=True)
        subprocess.run([Path(sys.executable).with_name("nbdev-export")], cwd=root, check=True)
        write_schemas(root)
        for language in ("js", "css"):
            write_blocks(root, "visuals", language)
        return read_library(root)


def main() -> None:
    wanted, present = export_afresh(), read_library(ROOT)
    stale = sorted(path for path in wanted | present if wanted.get(path) != present.get(path))
    if stale and "--check" in sys.argv:
        sys.exit(f"Not what the notebooks export; run `make export`: {', '.join(map(str, stale))}")
    for path in stale:
        if path in wanted:
            (ROOT / path).parent.mkdir(parents=True, exist_ok=True)
            (ROOT / path).write_bytes(wanted[path])
        else:
            (ROOT / path).unlink()


if __name__ == "__main__":
    main()

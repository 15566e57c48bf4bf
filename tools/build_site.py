"""Builds the documentation site into _docs/, and checks it."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import api_pages
import check_site
import sidebar
import yaml  # type: ignore[import-untyped]
from export import PROJECT_FILES

ROOT = Path(__file__).resolve().parents[1]
QUARTO = "quarto=1.9.38"

# Pages show saved outputs. These print the code's own tables, so each build renews them.
GENERATED = ("00_machine_model", "06_models", "07_configuration")


def with_quarto() -> list[str]:
    """What to put before a command so that it finds Quarto, which is fetched if it must be."""
    if shutil.which("quarto"):
        return []
    if not shutil.which("micromamba"):
        sys.exit("The site needs Quarto (https://quarto.org), or micromamba to fetch it.")
    prefix = ROOT / ".quarto-env"
    if not (prefix / "bin/quarto").exists():
        create = ["micromamba", "create", "-qy", "-p", str(prefix), "-c", "conda-forge", QUARTO]
        subprocess.run(create, check=True)
    # The package names its HTML parser by a path that doesn't exist, and falls back on a slow one.
    parser = [f"QUARTO_DENO_DOM={path}" for path in prefix.glob("lib/deno_dom.*")]
    return ["micromamba", "run", "-p", str(prefix), "env", *parser]


def drop_clutter(site: Path) -> None:
    """Quarto's jQuery and RequireJS, which no page uses, and nbdev's label on every source cell."""
    remote = r'<script src="https://[^"]*/(jquery|require)\.min\.js"[^>]*></script>'
    glue = r"<script [^>]*>define\('jquery'.*?</script>"
    for page in site.rglob("*.html"):
        text = page.read_text(encoding="utf-8")
        text = text.replace("<summary>Exported source", "<summary hidden>Exported source")
        page.write_text(re.sub(f"{remote}|{glue}", "", text), encoding="utf-8")


def stage(root: Path) -> sidebar.Outline:
    """Generates pages in a copy of the project, so that no tracked file is touched."""
    notebooks = root / "nbs"
    shutil.copytree(ROOT / "nbs", notebooks, ignore=shutil.ignore_patterns(".*"))
    for name in PROJECT_FILES:
        shutil.copy(ROOT / name, root)
    for name in GENERATED:
        page = notebooks / f"reference/{name}.ipynb"
        subprocess.run([sys.executable, ROOT / "tools/run_notebook.py", "--save", page], check=True)
    sections, path = api_pages.write_pages(notebooks), notebooks / "_quarto.yml"
    api_pages.link_names(notebooks)
    text = path.read_text(encoding="utf-8").replace("api/*", json.dumps(sections))
    menu = (settings := yaml.safe_load(text))["website"]["sidebar"]
    outline, menu["contents"] = sidebar.outline_of(menu["contents"], notebooks), ["index.ipynb"]
    path.write_text(yaml.safe_dump(settings), encoding="utf-8")
    return outline


def main() -> None:
    site = ROOT / "_docs"
    with tempfile.TemporaryDirectory() as folder:
        outline = stage(Path(folder))
        # With several workers, Quarto reads the whole project again for each page.
        build = [str(Path(sys.executable).with_name("nbdev-docs")), "--n-workers", "1"]
        subprocess.run([*with_quarto(), *build], cwd=folder, check=True)
        shutil.rmtree(site, ignore_errors=True)
        shutil.move(Path(folder, "_docs"), site)
        sidebar.add_to(site, outline)
        drop_clutter(site)
        if found := list(check_site.faults(site, Path(folder, "nbs"))):
            sys.exit("\n".join(found))
    print(f"{len(list(site.rglob('*.html')))} pages in _docs/, and no dead link")


if __name__ == "__main__":
    main()

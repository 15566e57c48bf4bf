"""Builds the documentation site into _docs/, and checks it."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import check_site

ROOT = Path(__file__).resolve().parents[1]
QUARTO = "quarto=1.9.38"

# Pages show saved outputs. These print the code's own tables, so each build renews them.
GENERATED = ("00_machine_model", "05___init__", "06_models", "07_configuration")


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


def drop_remote_scripts(site: Path) -> None:
    """Quarto adds jQuery and RequireJS to a page with an HTML output. None of ours uses them."""
    remote = r'<script src="https://[^"]*/(jquery|require)\.min\.js"[^>]*></script>'
    glue = r"<script [^>]*>define\('jquery'.*?</script>"
    for page in site.rglob("*.html"):
        text = page.read_text(encoding="utf-8")
        page.write_text(re.sub(f"{remote}|{glue}", "", text), encoding="utf-8")


def main() -> None:
    scripts = Path(sys.executable).parent
    for name in GENERATED:
        page = ROOT / f"nbs/reference/{name}.ipynb"
        subprocess.run([sys.executable, ROOT / "tools/run_notebook.py", "--save", page], check=True)
        subprocess.run([scripts / "nbdev-clean", "--fname", page], cwd=ROOT, check=True)
    shutil.rmtree(ROOT / "_proc", ignore_errors=True)  # nbdev's cache keeps deleted notebooks
    # With several workers, Quarto reads the whole project again for each page.
    build = [*with_quarto(), str(scripts / "nbdev-docs"), "--n-workers", "1"]
    subprocess.run(build, cwd=ROOT, check=True)
    drop_remote_scripts(ROOT / "_docs")
    check_site.main()


if __name__ == "__main__":
    main()

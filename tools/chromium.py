"""Finds a Chromium for the browser tests and, run as a script, fetches one if there is none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

COMMANDS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
MISSING = (
    "The browser tests need Chromium. Install it (on Debian: sudo apt-get install chromium), or "
    "set LT_SDK_CHROMIUM to the path of Chromium or Chrome."
)


def find() -> str | None:
    """The browser that LT_SDK_CHROMIUM names, or the system's, or Playwright's own."""
    if chosen := os.environ.get("LT_SDK_CHROMIUM"):
        return shutil.which(chosen)
    if installed := next(filter(None, map(shutil.which, COMMANDS)), None):
        return installed
    with sync_playwright() as playwright:
        own = playwright.chromium.executable_path
    return own if Path(own).is_file() else None


def fetch() -> None:
    """Debian's package where we may install one, as in CI, and otherwise Playwright's download."""
    if Path("/etc/debian_version").exists() and os.geteuid() == 0:
        quiet = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        for words in ("update", "install --yes --no-install-recommends chromium fonts-dejavu-core"):
            subprocess.run(["apt-get", "-qq", *words.split()], env=quiet, check=False)
    if not find():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)


if __name__ == "__main__":
    if not find() and not os.environ.get("LT_SDK_CHROMIUM"):
        print("Fetching Chromium for the browser tests.", flush=True)
        fetch()
    if not find():
        sys.exit(f"{MISSING} `.venv/bin/pytest -m full` runs the other tests without it.")

"""Runs one notebook and its inline tests. Each gets a process, so that none leaks state."""

import argparse
import os
import sys
from pathlib import Path

from nbdev.test import test_nb


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebook", type=Path)
    parser.add_argument("--save", action="store_true", help="keep what the cells show")
    parser.add_argument("--train", action="store_true", help="also run the cells marked `train`")
    options = parser.parse_args()
    os.environ["TQDM_DISABLE"] = "1"  # a saved progress bar is only noise
    skipped = [] if options.train else ["train"]
    passed, _ = test_nb(options.notebook.resolve(), skip_flags=skipped, save=options.save)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()

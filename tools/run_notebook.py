"""Runs one notebook and its inline tests."""

import argparse
import os
import sys
from pathlib import Path

from nbdev.test import test_nb


def run_and_exit(notebook: Path, save: bool = False, train: bool = False) -> None:
    """Notebooks leak state, such as what they register, so each needs a process of its own."""
    os.environ["TQDM_DISABLE"] = "1"  # a saved progress bar is only noise
    passed, _ = test_nb(notebook.resolve(), skip_flags=[] if train else ["train"], save=save)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebook", type=Path)
    parser.add_argument("--save", action="store_true", help="keep what the cells show")
    parser.add_argument("--train", action="store_true", help="also run the cells marked `train`")
    run_and_exit(**vars(parser.parse_args()))

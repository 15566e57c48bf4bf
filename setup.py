"""Hands setuptools the version and requirements from settings.ini, and packs data/."""

from configparser import ConfigParser
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithData(build_py):
    """Copies the embedded example into the package, so that an installed copy runs offline."""

    def run(self) -> None:
        super().run()
        self.copy_tree("data", str(Path(self.build_lib, "lt_sdk", "zoo", "data")))


parser = ConfigParser()
parser.read("settings.ini", encoding="utf-8")
settings = parser["DEFAULT"]

setup(
    version=settings["version"],
    install_requires=settings["requirements"].strip().splitlines(),
    extras_require={
        key.removesuffix("_requirements"): value.strip().splitlines()
        for key, value in settings.items()
        if key.endswith("_requirements")
    },
    cmdclass={"build_py": BuildWithData},
)

"""Package metadata, read from settings.ini so that nbdev and pip agree."""

from configparser import ConfigParser
from pathlib import Path

from setuptools import find_packages, setup

parser = ConfigParser()
parser.read("settings.ini", encoding="utf-8")
settings = parser["DEFAULT"]
# settings.ini cannot hold a marker. A CUDA build of torch pins the release that suits it.
TRITON = "triton>=3.6,<4; sys_platform == 'linux'"
TRANSFORMERS = "transformers>=5.0,<6"

setup(
    name=settings["lib_name"],
    version=settings["version"],
    description=settings["description"],
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    author=settings["author"],
    keywords=settings["keywords"].split(),
    license="Apache-2.0",
    python_requires=f">={settings['min_python']}",
    packages=find_packages(include=["drcove", "drcove.*"]),
    package_data={"drcove": ["py.typed", "*/assets/*", "*/data/*", "data/*"]},
    install_requires=settings["requirements"].split(),
    extras_require={
        "cluster": ["dask[distributed]>=2025.1"],
        "encoders": [TRANSFORMERS],
        "gpu": [TRITON],
        "dev": [*settings["dev_requirements"].split(), TRITON, TRANSFORMERS],
    },
    entry_points={
        "console_scripts": settings["console_scripts"].split(),
        "nbdev": ["drcove=drcove._modidx:d"],
    },
)

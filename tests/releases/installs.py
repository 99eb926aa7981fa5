"""Installs the releases of releases.toml, and asks them about names. Both are kept under target/."""

import hashlib
import json
import shutil
import subprocess
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
TARGET = HERE.parent.parent / "target"
FOLDER = TARGET / "test-releases"
UV = [TARGET / "test-installers/bin/uv", "--quiet", "--system-certs", "--no-python-downloads"]
LISTED = tomllib.loads((HERE / "releases.toml").read_text())


def series(version):
    """The major and minor version, in which rows are written."""
    return tuple(int(part) for part in [*version.split("."), "0"][:2])


def digest(value):
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def interpreter(version):
    folder = FOLDER / f"python-{version}"
    if not (folder / "bin/python").exists():
        if not shutil.which("micromamba"):
            raise SystemExit("install micromamba, which brings the versions of Python")
        create = ["micromamba", "create", "--yes", "--quiet", "--channel=conda-forge", "--prefix", folder]
        subprocess.run([*create, f"python={version}"], check=True)
    return folder / "bin/python"


@dataclass(frozen=True)
class Release:
    version: str
    python: str
    requirements: tuple

    def install(self):
        # uv installs nothing for these, and only the standard library of them is asked about.
        if series(self.python) < (3, 7):
            return interpreter(self.python)
        folder = FOLDER / digest([self.python, self.requirements])
        python = folder / "bin/python"
        if not (folder / "ready").exists():
            subprocess.run([*UV, "venv", "--clear", "-p", interpreter(self.python), folder], check=True)
            subprocess.run([*UV, "pip", "install", "-p", python, *self.requirements], check=True)
            (folder / "ready").touch()
        return python

    def ask(self, question):
        probe = HERE / "probe.py"
        saved = FOLDER / "answers" / digest([self.python, self.requirements, question, probe.read_text()])
        if not saved.exists():
            saved.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory() as work:
                file = Path(work, "question.json")
                file.write_text(json.dumps(question))
                # Otherwise setuptools stands in for distutils.
                env = {"SETUPTOOLS_USE_DISTUTILS": "stdlib"}
                subprocess.run([self.install(), probe, file], cwd=work, env=env, check=True)
                shutil.copyfile(file, saved)
        return json.loads(saved.read_text())


def releases(package):
    for entry in LISTED[package]:
        for version in entry["versions"]:
            pin = [] if package == "python" else [f"{package}=={version}"]
            yield Release(version, entry.get("python", version), (*pin, *entry.get("with", [])))


def answers(package, names, proofs):
    """For each release, oldest first, its series and what it says."""
    listed = list(releases(package))
    for release in listed:
        interpreter(release.python)
    question = {"names": sorted(names), "proofs": sorted(proofs)}
    with ThreadPoolExecutor(2) as pool:
        said = pool.map(lambda release: release.ask(question), listed)
        return {series(release.version): answer for release, answer in zip(listed, said, strict=True)}

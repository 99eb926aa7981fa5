"""Writes the wheel that standard input describes into the current folder, and prints its name and digest."""

import hashlib
import json
import sys
import zipfile
from pathlib import Path


def main() -> None:
    wheel = json.load(sys.stdin)
    stem = f"{wheel['name'].replace('-', '_')}-{wheel['version']}"
    metadata = ["Metadata-Version: 2.1", f"Name: {wheel['name']}", f"Version: {wheel['version']}"]
    files: dict[str, str] = wheel["files"]
    files[f"{stem}.dist-info/METADATA"] = "\n".join(metadata + wheel["headers"]) + "\n"
    files[f"{stem}.dist-info/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {wheel['tag']}\n"
    record = f"{stem}.dist-info/RECORD"
    files[record] = "".join(f"{path},,\n" for path in [*files, record])
    name = f"{stem}-{wheel['tag']}.whl"
    with zipfile.ZipFile(name, "w") as archive:
        for path, text in files.items():
            archive.writestr(zipfile.ZipInfo(path), text)
    print(name, hashlib.sha256(Path(name).read_bytes()).hexdigest())


main()

"""Writes a wheel for each release beside this file: build.py FOLDER. The same source gives the same bytes."""

import base64
import hashlib
import sys
import zipfile
from pathlib import Path


def record(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def build(release: Path, folder: Path) -> None:
    stem = f"acme_postage-{release.name}"
    files = {
        path.relative_to(release).as_posix(): path.read_bytes() for path in sorted(release.rglob("*.py"))
    }
    metadata = f"Metadata-Version: 2.1\nName: acme-postage\nVersion: {release.name}\n"
    files[f"{stem}.dist-info/METADATA"] = metadata.encode()
    files[f"{stem}.dist-info/WHEEL"] = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    records = "".join(record(name, content) for name, content in files.items())
    files[f"{stem}.dist-info/RECORD"] = f"{records}{stem}.dist-info/RECORD,,\n".encode()
    with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w") as wheel:
        for name, content in files.items():
            wheel.writestr(zipfile.ZipInfo(name), content)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for release in Path(__file__).parent.glob("[0-9]*"):
        build(release, Path(sys.argv[1]))

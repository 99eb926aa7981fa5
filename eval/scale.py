"""Measures a search's time and memory at 10,000 and 100,000 chunks.

Usage: scale.py RECOAT FOLDER...

The chunks are real, from the Python files under the folders. Their vectors are random, because
embedding them would take hours and a search reads every vector whatever it holds. The query's own
vector comes from the real model.
"""

import itertools
import json
import os
import random
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

MODEL = {"kind": "hub", "name": "sentence-transformers/all-MiniLM-L6-v2"}
VECTORS = [json.dumps([random.randint(-9, 9) for _ in range(384)]) for _ in range(1000)]


class RandomVectors(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        entries = ",".join(f'{{"embedding":{random.choice(VECTORS)}}}' for _ in texts)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f'{{"data":[{entries}]}}'.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def grow(recoat: str, project: Path, sources: Iterator[tuple[int, Path]], wanted: int) -> int:
    """Copies files into the project until it has that many chunks, and returns how many it has."""
    chunks = 0
    while chunks < wanted:
        batch = list(itertools.islice(sources, max(5, (wanted - chunks) // 200)))
        if not batch:
            sys.exit(f"the folders have only {chunks} chunks; name more")
        for number, source in batch:
            shutil.copyfile(source, project / f"{source.stem}_{number}.py")
        command = [recoat, "index", str(project), "--no-embed", "--format", "json"]
        chunks = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["chunks"]
    return chunks


def measure(command: list[str], mode: str) -> tuple[float, float]:
    """Milliseconds and peak megabytes of one whole command."""
    started = time.monotonic()
    flags = ["--mode", mode, "--format", "json", "-q"]
    with subprocess.Popen([*command, *flags], stdout=subprocess.PIPE) as run:
        output = run.stdout.read() if run.stdout else b""
        usage = os.wait4(run.pid, 0)[2]
    if json.loads(output)["mode"] != mode:
        sys.exit(f"the search was not {mode}: {json.loads(output)['notes']}")
    return (time.monotonic() - started) * 1000, usage.ru_maxrss / 1024


def main(recoat: str, folders: list[str], work: Path) -> None:
    os.environ["RECOAT_HOME"] = str(work / "home")
    lines = Path(__file__).with_name("questions.jsonl").read_text().splitlines()
    questions = [json.loads(line)["question"] for line in lines[::8]]
    sources = enumerate(path for folder in folders for path in sorted(Path(folder).rglob("*.py")))
    server = HTTPServer(("127.0.0.1", 0), RandomVectors)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    endpoint = ["--embedding-model", "random", "--embedding-url", f"http://127.0.0.1:{server.server_port}"]
    project = work / "project"
    project.mkdir()
    (project / "recoat.toml").write_text("# Indexing this much downloads the model.\n")
    subprocess.run([recoat, "index", "-q", str(project)], check=True, stdout=subprocess.DEVNULL)
    for wanted in (10_000, 100_000):
        chunks = grow(recoat, project, sources, wanted)
        subprocess.run([recoat, "index", str(project), *endpoint], check=True, capture_output=True)
        (file,) = (work / "home/indexes").glob("*.sqlite")
        with sqlite3.connect(file) as index:
            index.execute("UPDATE facts SET value = ? WHERE name = 'model'", [json.dumps(MODEL)])
        index.close()
        for mode in ("keyword", "fused", "reranked"):
            runs = [measure([recoat, "search", it, "--path", str(project)], mode) for it in questions]
            millis, megabytes = (statistics.median(column) for column in zip(*runs, strict=True))
            size = file.stat().st_size >> 20
            print(f"{chunks} chunks, {size} MiB, {mode}: {millis:.0f} ms, {megabytes:.0f} MiB", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], sys.argv[2:], Path(folder))

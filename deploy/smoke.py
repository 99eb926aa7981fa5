#!/usr/bin/env python3
"""Audits and migrates every packaged example through a running server: smoke.py URL.

Give the URL as the server printed it, with any token. A server with keys needs one in RECOAT_KEY.
Only the runs' own copies of the examples are changed.
"""

import json
import os
import sys
import urllib.error
import urllib.parse
import urllib.request
from typing import Any

# A demo server knows a visitor by a cookie.
OPENER = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())


def secret() -> str | None:
    """The token in the server's URL, or else the key in the environment."""
    return sys.argv[1].partition("#token=")[2] or os.environ.get("RECOAT_KEY")


def call(url: str, body: object = None) -> Any:
    request = urllib.request.Request(url, None if body is None else json.dumps(body).encode())
    request.add_header("Content-Type", "application/json")
    if key := secret():
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    with OPENER.open(request, timeout=120) as reply:
        return json.load(reply)


def finished(base: str, order: dict[str, object]) -> Any:
    run = call(f"{base}/api/runs?wait=25", order)
    while run["status"] in ("queued", "running"):
        run = call(f"{base}/api/runs/{run['id']}?wait=25")
    if run["status"] not in ("done", "waiting"):
        sys.exit(f"{order}: the run is {run['status']}: {run['error']}")
    return run


def drive(base: str, name: str, is_tested: bool) -> None:
    order: dict[str, object] = {"example": name}
    findings = finished(base, {**order, "kind": "audit"})["result"]["findings"]
    run = finished(base, {**order, "kind": "migrate", "no_tests": not is_tested})
    kept, after = run["result"]["kept"], run["result"]["tests"]["after"]
    if not findings or (is_tested and not (kept and after["passed"] and not after["failed"])):
        sys.exit(f"{name}: {len(findings)} findings, {len(kept)} fixes kept, tests after: {after}")
    if kept and not call(f"{base}/api/approvals/{run['id']}", {"approve": True})["delivery"]["applied"]:
        sys.exit(f"{name}: the approved change was not applied")
    print(f"{name}: {len(findings)} findings, {len(kept)} fixes applied, {after['passed']} tests pass")


def upgrade(base: str, name: str) -> None:
    if not call(f"{base}/api/config")["may_install"]:
        print(f"{name}: passed over, since the server was started without --install")
        return
    steps = finished(base, {"example": name, "kind": "upgrade", "all": True})["result"]["upgrade"]["steps"]
    if {step["outcome"] for step in steps} != {"green"}:
        sys.exit(f"{name}: the upgrade is not green: {steps}")
    print(f"{name}: upgraded {', '.join(step['title'] for step in steps)}")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    base = urllib.parse.urldefrag(sys.argv[1]).url.rstrip("/")
    try:
        call(f"{base}/healthz")
        for example in call(f"{base}/api/examples")["examples"]:
            if example.get("is_upgrade"):
                upgrade(base, example["name"])
            else:
                drive(base, example["name"], is_tested=not example["needs_install"])
    except urllib.error.HTTPError as error:
        sys.exit(f"{error.url} answered {error.code}: {error.read().decode(errors='replace')!r}")
    except (OSError, ValueError) as error:
        sys.exit(f"cannot use {base}: {error}")


if __name__ == "__main__":
    main()

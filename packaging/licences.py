"""Prints the licences of all that is linked into skep, from the files that each crate ships."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

NOTICE = re.compile(r"(licen[cs]e|copying|copyright|notice|unlicense)([-_.].*)?", re.IGNORECASE)
SOURCE_ENDINGS = {".rs", ".py", ".sh", ".toml", ".yml", ".yaml", ".json", ".c", ".h"}
NOT_LINKED = {"tests", "test", "benches", "examples", "fuzz", "assets", ".github"}
RULE = "=" * 100

INTRODUCTION = """\
skep is linked with the crates below, some of which bundle a C library, and with Rust's standard library (MIT OR
Apache-2.0). SQLite, which libsqlite3-sys bundles, is in the public domain. Where a crate offers a choice of licences,
any one of them applies. Zstandard is used under its BSD licence, and xz's GPL texts cover only programs and scripts
that are not linked. The source of each crate is at https://crates.io/crates/NAME/VERSION.
"""


def output(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def linked_crates() -> list[dict[str, Any]]:
    """`cargo metadata` also lists what only a build script, a macro or an unused feature needs."""
    tree = output("cargo", "tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    host = output("rustc", "--print=host-tuple").strip()
    metadata = json.loads(output("cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={host}"))
    return [it for it in metadata["packages"] if it["source"] and (it["name"], f"v{it['version']}") in linked]


def notices(folder: Path) -> list[Path]:
    """The crate's own, and those of the libraries in its subfolders."""
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    named = (path for path in files if any(NOTICE.fullmatch(part) for part in path.parts))
    return sorted(path for path in named if path.suffix not in SOURCE_ENDINGS and NOT_LINKED.isdisjoint(path.parts))


def main() -> None:
    owners: defaultdict[str, list[str]] = defaultdict(list)
    print(INTRODUCTION)
    for crate in linked_crates():
        name, folder = f"{crate['name']} {crate['version']}", Path(crate["manifest_path"]).parent
        files = notices(folder)
        if not files and not crate["license"]:
            sys.exit(f"{name} states no licence")
        authors = ", ".join(crate["authors"]) or crate["repository"]
        remark = "" if files else f" (it ships no text, so the standard one applies; by {authors})"
        print(f"{name}: {crate['license'] or 'see its text'}{remark}")
        for file in files:
            owners[(folder / file).read_text("utf-8", "replace").strip()].append(f"{name}: {file}")
    for text, names in owners.items():
        print("", RULE, *names, RULE, "", text, sep="\n")


if __name__ == "__main__":
    main()

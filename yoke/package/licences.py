"""Copies the licence of every library that a staged folder holds or has compiled in.

usage: licences.py STAGED-FOLDER PREFIX...
"""

import json
import shutil
import sys
from pathlib import Path

# Header-only or linked statically, so no file in lib/yoke shows them.
COMPILED_IN = {"cli11", "cpp-httplib", "nlohmann_json", "xxhash", "zstd"}


def copy_licences(staged: Path, prefixes: list[Path]) -> None:
    shipped = {f"lib/{path.name}" for path in (staged / "lib/yoke").iterdir()}
    folder = staged / "share/doc/yoke/licences"
    folder.mkdir(parents=True, exist_ok=True)
    index = {}
    for record in (
        path for prefix in prefixes for path in sorted(prefix.glob("conda-meta/*.json"))
    ):
        package = json.loads(record.read_text())
        name = package["name"]
        if name in index or not (name in COMPILED_IN or shipped & set(package["files"])):
            continue
        index[name] = f"{name} {package['version']}: {package['license']}\n"
        texts = Path(package["extracted_package_dir"]) / "info/licenses"
        if not texts.parent.is_dir():
            sys.exit(f"micromamba's cache lacks {name}. Remove {record.parents[1]} and run again.")
        if texts.is_dir():
            shutil.copytree(texts, folder / name, dirs_exist_ok=True)
    (folder / "INDEX").write_text("".join(line for _, line in sorted(index.items())))


if __name__ == "__main__":
    copy_licences(Path(sys.argv[1]), [Path(word) for word in sys.argv[2:]])

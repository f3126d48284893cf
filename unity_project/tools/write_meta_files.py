"""Gives each asset of the Unity package its .meta file, and removes those of assets that are gone.

    python unity_project/tools/write_meta_files.py

Unity ignores an asset without one in a package from a git URL. Scenes refer to scripts by the GUID
in it, so an existing file is never rewritten: move it along with its asset.
"""

import hashlib
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1] / "Packages" / "com.footwork.character"
_IMPORTERS = {".cs": "MonoImporter", ".asmdef": "AssemblyDefinitionImporter"}


def meta_text(asset: Path, package: Path) -> str:
    name = asset.relative_to(package).as_posix()
    guid = hashlib.sha256(f"{package.name}/{name}".encode()).hexdigest()[:32]
    if asset.is_dir():
        importer = "folderAsset: yes\nDefaultImporter"
    elif name == "package.json":
        importer = "PackageManifestImporter"
    else:
        importer = _IMPORTERS.get(asset.suffix, "TextScriptImporter")
    return f"fileFormatVersion: 2\nguid: {guid}\n{importer}:\n  externalObjects: {{}}\n"


def write_meta_files(package: Path) -> None:
    for path in sorted(package.rglob("[!.]*")):
        meta = path.with_name(f"{path.name}.meta")
        if path.suffix == ".meta":
            if not path.with_suffix("").exists():
                path.unlink()
        elif not meta.exists():
            meta.write_bytes(meta_text(path, package).encode())


if __name__ == "__main__":
    write_meta_files(PACKAGE)

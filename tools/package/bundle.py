"""Frees installed binaries from the environment, by giving them a copy of all that they need from it."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from elftools.elf.elffile import ELFFile

ENVIRONMENT = Path(sys.base_prefix)
# jaldi looks for these beside the folder of its libraries.
_DATA = ["share/zoneinfo", "ssl/cacert.pem"]
# The MariaDB client loads it by its path.
_MYSQL_LOGIN = "lib/mariadb/plugin/caching_sha2_password.so"
# Every Linux has it, and the C library unwinds with that one.
_FROM_THE_SYSTEM = {"libgcc_s.so.1"}
# Where libraries that were told of a folder in the environment look instead. The first match counts.
_SYSTEM_FOLDERS = {"/share/terminfo": "/etc/terminfo:/lib/terminfo:/usr/share/terminfo", "": "/usr"}


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def is_binary(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def newest_glibc(binaries: Iterable[Path]) -> tuple[int, int]:
    versions = (re.findall(rb"\0GLIBC_(\d+)\.(\d+)", binary.read_bytes()) for binary in binaries)
    return max((int(major), int(minor)) for own in versions for major, minor in own)


def _dependencies(binaries: list[Path]) -> dict[str, Path]:
    """By the name under which each is asked for."""
    found = re.findall(r"^\t(\S+) => (.*) \(0x", run("ldd", *binaries), re.MULTILINE)
    paths = [(name, Path(path).resolve()) for name, path in found if name not in _FROM_THE_SYSTEM]
    return {name: path for name, path in paths if path.is_relative_to(ENVIRONMENT.resolve())}


def _forget_environment(library: Path) -> None:
    """conda wrote its folder into strings that it had left room in."""

    def moved(string: re.Match[bytes]) -> bytes:
        text = string[0].rstrip(b"\0")
        for folder, replacement in _SYSTEM_FOLDERS.items():
            text = text.replace(os.fsencode(f"{ENVIRONMENT}{folder}"), replacement.encode())
        return text.ljust(len(string[0]), b"\0") if len(text) < len(string[0]) else string[0]

    pattern = re.escape(os.fsencode(ENVIRONMENT)) + rb"[^\0]*\0+"
    library.write_bytes(re.sub(pattern, moved, library.read_bytes()))


def _make_unique_symbols_weak(binary: Path) -> None:
    """The loader shares a unique symbol with any other copy of its library in the process, of any version."""
    unique, weak, binding_offset = 10, 2, 4
    with binary.open("rb") as file:
        table = ELFFile(file).get_section_by_name(".dynsym").header
    content = bytearray(binary.read_bytes())
    for at in range(table.sh_offset + binding_offset, table.sh_offset + table.sh_size, table.sh_entsize):
        if content[at] >> 4 == unique:
            content[at] = weak << 4 | content[at] & 15
    binary.write_bytes(content)


def _copy_licences(files: set[Path], folder: Path) -> None:
    names = {str(file.relative_to(ENVIRONMENT.resolve())) for file in files}
    for record in ENVIRONMENT.glob("conda-meta/*.json"):
        package = json.loads(record.read_text())
        if names.isdisjoint(package["files"]):
            continue
        own = folder / package["name"]
        own.mkdir(parents=True)
        (own / "ABOUT").write_text(f"{package['name']} {package['version']}: {package['license']}\n")
        if (texts := Path(package["extracted_package_dir"], "info/licenses")).is_dir():
            shutil.copytree(texts, own, dirs_exist_ok=True)


def bundle(installed: Path, private: Path, keep_names: set[str]) -> None:
    """Fills `private`. Libraries are renamed, so that none is taken for another copy in the same process."""
    libraries = private / "lib"
    (libraries / "plugin").mkdir(parents=True)
    shutil.copy(ENVIRONMENT / _MYSQL_LOGIN, libraries / "plugin")
    ours = [path for path in installed.rglob("*") if is_binary(path)]
    dependencies = _dependencies(ours)
    renamed = {name: name.replace("lib", "libjaldi-", 1) for name in dependencies.keys() - keep_names}
    copies = []
    for name, source in dependencies.items():
        copies.append(copy := libraries / renamed.get(name, name))
        shutil.copy(source, copy)
        _forget_environment(copy)
    run(run("g++", "-print-prog-name=strip").strip(), "--strip-unneeded", *ours, *copies)

    for binary in ours + copies:
        needed = [name for name in run("patchelf", "--print-needed", binary).split() if name in renamed]
        changes = [word for name in needed for word in ("--replace-needed", name, renamed[name])]
        if binary in copies:
            changes += ["--set-soname", binary.name]
        run("patchelf", *changes, binary)
        path = f"$ORIGIN/{os.path.relpath(libraries, binary.parent)}"
        run("patchelf", "--force-rpath", "--set-rpath", path, binary)
        if binary.name not in keep_names:
            _make_unique_symbols_weak(binary)

    data = [file for name in _DATA for file in [ENVIRONMENT / name, *(ENVIRONMENT / name).rglob("*")]]
    for file in filter(Path.is_file, data):
        (copy := private / file.relative_to(ENVIRONMENT)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    _copy_licences({*dependencies.values(), *(file.resolve() for file in data)}, private / "licences")

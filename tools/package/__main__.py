"""Makes the archive and the wheel from a finished build. It runs on the environment's own Python."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from .bundle import ENVIRONMENT, bundle, is_binary, newest_glibc, run

ROOT = Path(__file__).resolve().parents[2]


def make_archive(build: Path, scratch: Path, out: Path) -> None:
    version = run(build / "jaldi", "--version").split()[1]
    prefix = scratch / f"jaldi-{version}-linux-x86_64"
    run("cmake", "--install", build, "--prefix", prefix)
    # A program that links jaldi shares the standard library with it, which therefore keeps its name.
    bundle(prefix, prefix / "lib/jaldi", keep_names={"libstdc++.so.6"})
    config = prefix / "lib/cmake/jaldi/jaldi-config.cmake"
    config.write_text(
        config.read_text().replace(f"{ENVIRONMENT}/lib", "${CMAKE_CURRENT_LIST_DIR}/../../jaldi/lib")
    )
    run("tar", "--owner=0", "--group=0", "-czf", out / f"{prefix.name}.tar.gz", "-C", scratch, prefix.name)


def make_wheel(build: Path, scratch: Path, out: Path) -> None:
    """scikit-build-core writes the metadata, and the build that is at hand gives the content."""
    pip_options = ["--no-build-isolation", "--no-deps", "--no-index"]
    pip_options += ["--config-settings=wheel.cmake=false", "--config-settings=wheel.platlib=true"]
    run(sys.executable, "-m", "pip", "wheel", *pip_options, "--wheel-dir", scratch, ROOT)
    content = scratch / "content"
    shutil.unpack_archive(next(scratch.glob("*.whl")), content, "zip")
    run("cmake", "--install", build, "--prefix", content, "--component", "python")
    bundle(content, content / "jaldi/bundled", keep_names=set())
    major, minor = newest_glibc(filter(is_binary, content.rglob("*")))
    next(content.glob("*.dist-info/WHEEL")).write_text(
        "Wheel-Version: 1.0\nGenerator: jaldi\nRoot-Is-Purelib: false\n"
        f"Tag: cp312-abi3-manylinux_{major}_{minor}_x86_64\n"
    )
    run(sys.executable, "-m", "wheel", "pack", content, "--dest-dir", out)


def main() -> None:
    parser = argparse.ArgumentParser(prog="package", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the build folder")
    parser.add_argument("--out", type=Path, required=True, help="where the two files go")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for make in make_archive, make_wheel:
        with tempfile.TemporaryDirectory() as scratch:
            make(arguments.build.resolve(), Path(scratch), arguments.out.resolve())
    print(*sorted(arguments.out.glob("jaldi-*")), sep="\n")


if __name__ == "__main__":
    main()

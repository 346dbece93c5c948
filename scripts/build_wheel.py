"""Builds a wheel for this platform and Python, which carries the compiled kernels and requires this numba.

python -m scripts.build_wheel [FOLDER]
"""

import argparse
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from importlib.metadata import version
from pathlib import Path

from packaging.tags import sys_tags

from navbake.jit import STOCK
from navbake.jit.cache import PACKAGED

CHECKOUT = Path(__file__).resolve().parents[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=CHECKOUT / "dist")
    folder = parser.parse_args().folder.absolute()
    if STOCK:
        sys.exit("Kernels of stock numba cannot be packaged. Unset NAVBAKE_STOCK_NUMBA, and install the extra `wheel`.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        tree = unpack_plain_wheel(Path(scratch))
        compile_kernels(tree)
        narrow_metadata(tree)
        run_module("wheel", "pack", tree, "--dest-dir", folder)


def unpack_plain_wheel(scratch: Path) -> Path:
    run_module("build", "--outdir", scratch, CHECKOUT)  # Through an sdist, so no stale file gets in.
    run_module("wheel", "unpack", *scratch.glob("*.whl"), "--dest", scratch / "unpacked")
    (tree,) = (scratch / "unpacked").iterdir()
    return tree


def compile_kernels(tree: Path) -> None:
    """Has the unpacked package fill its own folder of kernels, for the baseline processor."""
    from navbake.jit.patched.processor import BASELINE

    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")} | {
        "NAVBAKE_CACHE_DIR": str(tree / PACKAGED.resolve().relative_to(CHECKOUT)),
        "NUMBA_CPU_NAME": BASELINE,
        "NUMBA_CPU_FEATURES": "",
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONPATH": str(tree),
    }
    subprocess.run([sys.executable, "-m", "navbake", "warmup"], cwd=tree, env=environment, check=True)


def narrow_metadata(tree: Path) -> None:
    """Tags the wheel with the platform and Python that its kernels fit, and pins their compiler."""
    (info,) = tree.glob("*.dist-info")
    python, platform = next(iter(sys_tags())), re.sub(r"[-.]", "_", sysconfig.get_platform())
    replace_field(info / "WHEEL", "Tag: ", f"Tag: {python.interpreter}-{python.abi}-{platform}")
    replace_field(info / "WHEEL", "Root-Is-Purelib: ", "Root-Is-Purelib: false")
    pins = [f"Requires-Dist: {name}=={version(name)}" for name in ("numba", "llvmlite")]
    replace_field(info / "METADATA", "Requires-Dist: numba>", "\n".join(pins))


def replace_field(file: Path, start: str, lines: str) -> None:
    text, count = re.subn(f"^{start}.*", lines, file.read_text("utf-8"), flags=re.MULTILINE)
    if count != 1:
        sys.exit(f"{file.name} has {count} lines that start with {start!r}, where one was expected.")
    file.write_text(text, "utf-8")


def run_module(*words: str | Path) -> None:
    subprocess.run([sys.executable, "-m", *words], check=True)


if __name__ == "__main__":
    main()

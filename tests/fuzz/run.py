"""Coverage-guided fuzzing of one parser. It needs `pip install atheris`.

    python -m tests.fuzz.run obj -max_total_time=120

Flags after the name go to libFuzzer. The corpus, and any input that fails, are kept in build/fuzz/.
"""

import importlib
import os
import random
import sys
import tempfile
from pathlib import Path

import atheris

# As plain Python, the kernels that check a mesh guide the fuzzer too, and an index out of range raises.
os.environ["NUMBA_DISABLE_JIT"] = "1"
with atheris.instrument_imports(include=["navbake", "collada"]):
    for module in ("navbake.level.load_level", "navbake.level.collada.read", "navbake.navmesh.navmesh"):
        importlib.import_module(module)
    from tests.fuzz.targets import TARGETS, mutated


def mutate(content, most_bytes, seed):
    rng = random.Random(seed)
    return mutated(content, rng)[:most_bytes] if rng.random() < 0.6 else atheris.Mutate(content, most_bytes)


def main(name, *flags):
    target, corpus = TARGETS[name], Path("build", "fuzz", name)
    corpus.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, f"input{target.suffix}")

        def check(content):
            path.write_bytes(content)
            target.check(path)

        for number, seed in enumerate(target.seeds()):
            (corpus / f"seed{number}").write_bytes(seed)
            check(seed)  # Imports and compiling must not count as a hang.
        settings = ["-timeout=10", "-max_len=16384", f"-artifact_prefix={corpus}-"]
        atheris.Setup([sys.argv[0], str(corpus), *settings, *flags], check, custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])

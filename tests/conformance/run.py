"""Runs one part of the conformance suite. `./dev conformance` sets up the engine and calls this."""

import argparse
import importlib
import shutil
import sys
from pathlib import Path


def main() -> bool:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path, help="where the engine's tables and answers are kept")
    parser.add_argument("part")
    parser.add_argument("--replay", action="store_true", help="judge against the answers of the last run")
    parser.add_argument("--record", action="store_true", help="renew the recording that the native tests replay")
    options = parser.parse_args()
    part, folder = importlib.import_module(options.part), options.folder / options.part
    if not options.replay:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        part.observe(folder)
    if options.record:
        part.record(folder, Path(__file__).parents[1] / "native" / "recorded" / options.part)
    return bool(part.judge(folder).report(options.part))


if __name__ == "__main__":
    sys.exit(0 if main() else 1)

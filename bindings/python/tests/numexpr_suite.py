"""Runs numexpr's installed tests with kikori standing in for it, and accounts for each failure."""

import collections
import importlib.util
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

# Its internals can be imported, and fail when they are used.
ALIAS = """
from kikori import *
from kikori import __version__

class Internal:
    def __getattr__(self, name):
        raise AttributeError("one of numexpr's internals")

    def __call__(self, *arguments, **options):
        self.call

E = NumExpr = disassemble = ConstantNode = detect_number_of_cores = Internal()
necompiler = utils = _init_num_threads = Internal()
use_vml = False
"""

# Each pattern is sought in a test's name and its error.
CAUSES = {
    "its internals": [
        r"numexpr's internals",
        r"test_threading_config",  # Its own environment variables.
    ],
    "byte strings": [r"strings are not supported", r"arrays of type (\|S|<U)", r"test_strings"],
    "it departs from NumPy": [
        r"test_axis",  # It refuses a negative axis.
        r"test_small_int\b",  # Its literals are int32.
        r"test_small_uint32",  # It has no unsigned types.
    ],
}


class Tally:
    def __init__(self):
        self.counts = collections.Counter()

    def pytest_runtest_logreport(self, report):
        if report.passed:
            self.counts["passed"] += report.when == "call"
            return
        story = f"{report.nodeid}\n{report.longreprtext}"
        known = (cause for cause, signs in CAUSES.items() if re.search("|".join(signs), story))
        cause = next(known, "unexplained")
        self.counts[cause] += 1
        if cause == "unexplained":
            print(story)


def main():
    installed = Path(importlib.util.find_spec("numexpr").origin).parent
    with tempfile.TemporaryDirectory() as folder:
        alias = Path(folder, "numexpr")
        alias.mkdir()
        (alias / "__init__.py").write_text(ALIAS)
        (alias / "expressions.py").write_text("from . import ConstantNode")
        (alias / "utils.py").write_text("from . import detect_number_of_cores")
        tests = shutil.copy(installed / "tests/test_numexpr.py", folder)
        sys.path.insert(0, folder)
        os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
        tally = Tally()
        quiet = ["-p", "no:terminal", "-p", "no:cacheprovider", "-p", "no:hypothesispytest"]
        pytest.main([tests, "--rootdir", folder, *quiet], [tally])
    print(dict(tally.counts))
    return tally.counts["unexplained"] > 0 or tally.counts["passed"] == 0


if __name__ == "__main__":
    sys.exit(main())

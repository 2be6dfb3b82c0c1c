"""The manual's examples, pandas, and Dask."""

import re
from pathlib import Path

import dask.array
import distributed
import kikori
import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[3]


def run_examples(page):
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
        exec(example, names)  # noqa: S102


@pytest.mark.filterwarnings("ignore::kikori.CompileWarning")
def test_the_manual_and_its_recipe_for_pandas(monkeypatch):
    monkeypatch.chdir(ROOT)
    run_examples("README.md")
    run_examples("docs/python.md")
    frame = pd.DataFrame({"a": np.arange(9.0), "b": np.arange(9) % 4, "c d": np.float32(2)})
    names = {"local_dict": {"limit": 2}}
    for text in [
        "a * b + sin(a) - `c d`",
        "1 < a <= 5 and not b == @limit",
        "b in [1, 2] or a < 1",
    ]:
        expected = frame.eval(text, engine="python", **names)
        pd.testing.assert_series_equal(frame.eval(text, engine="kikori", **names), expected)
    found = frame.query("a > @limit & b != 0", engine="kikori", **names)
    pd.testing.assert_frame_equal(found, frame[(frame.a > 2) & (frame.b != 0)])


def test_dask_sends_a_function_to_worker_processes():
    overdrive = kikori.load(ROOT / "examples/Audio.hs").overdrive
    samples = np.linspace(-1, 1, 40_000, dtype="f4")
    local = {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    cluster = distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **local)
    with cluster, distributed.Client(cluster):
        blocks = dask.array.from_array(samples, chunks=10_000)
        found = dask.array.map_blocks(overdrive, 12, blocks, dtype="f4").compute()
    np.testing.assert_array_equal(found, overdrive(12, samples))

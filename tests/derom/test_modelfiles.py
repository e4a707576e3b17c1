from typing import NamedTuple

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lipisearch.derom import modelfiles


class Model(NamedTuple):
    offsets: np.ndarray


@given(st.lists(st.integers(-(2**31), 2**31 - 1), max_size=8), st.booleans())
def test_an_array_comes_back_as_it_was_saved(tmp_path_factory, numbers, is_sorted):
    folder = tmp_path_factory.getbasetemp()
    saved = np.array(sorted(numbers) if is_sorted else numbers, np.int32)
    modelfiles.save(Model(saved), folder)
    (loaded,) = modelfiles.load(Model, folder)
    assert loaded.dtype == saved.dtype and loaded.tolist() == saved.tolist()


def test_sorted_offsets_take_under_two_bits_each(tmp_path):
    offsets = np.random.default_rng(0).integers(0, 2, 80_000).cumsum().astype(np.int32)
    modelfiles.save(Model(offsets), tmp_path)
    assert (tmp_path / "model.npz").stat().st_size < len(offsets) / 4

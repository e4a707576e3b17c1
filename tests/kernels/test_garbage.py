import gc

import pytest

from lipisearch import Index, LipisearchError
from lipisearch.kernels.garbage import OBJECTS_PER_COLLECTION


@pytest.fixture
def threshold():
    before = gc.get_threshold()
    yield gc.set_threshold
    gc.set_threshold(*before)


@pytest.mark.parametrize(("own", "during"), [(700, OBJECTS_PER_COLLECTION), (0, 0), (10**6, 10**6)])
def test_a_build_collects_rarely_and_leaves_the_programs_thresholds(
    tmp_path, threshold, own, during
):
    seen = []

    def records():
        seen.append(gc.get_threshold()[0])
        yield {"id": "1", "text": "chand"}
        yield {"text": "no id"}

    threshold(own, 7, 9)
    before = gc.get_threshold()
    with pytest.raises(LipisearchError):
        Index.create(tmp_path / "index").add(records())
    assert (seen, gc.get_threshold()) == ([during], before)

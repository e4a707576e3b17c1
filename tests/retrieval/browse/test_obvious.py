import pytest
from obvious_browsing import check_through_changes

from lipisearch import Index


@pytest.mark.parametrize("seed", range(4))
def test_totals_facets_and_sorting_equal_an_obvious_version(tmp_path, seed):
    check_through_changes(Index.create(tmp_path), seed)

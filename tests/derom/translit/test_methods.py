import shutil

import pytest

from lipisearch.derom.decode.decoder import load_decoder
from lipisearch.derom.modelfiles import BUNDLED
from lipisearch.derom.translit.transliterator import METHODS, Discriminative, Pooled, choose_method
from lipisearch.errors import LipisearchError


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """Hindi without the models that only the slower methods use."""
    slow = shutil.ignore_patterns("attention-*", "typist-*", "joint.*", "graphones.*", "pooled-*")
    return shutil.copytree(BUNDLED / "hi", tmp_path_factory.mktemp("models") / "hi", ignore=slow)


def test_accurate_is_the_best_method_that_a_language_has(small):
    assert choose_method(BUNDLED / "hi", None, True) is Pooled
    assert choose_method(BUNDLED / "hi", None, False) is Discriminative
    method = choose_method(small, None, True)
    assert method is Discriminative
    assert load_decoder(small, method).lattice(["kitaab"]).natives[0][0] == "किताब"


@pytest.mark.parametrize("name", ["joint", "attention", "pooled"])
def test_a_named_method_needs_its_models(small, name):
    assert choose_method(BUNDLED / "hi", name, False) is METHODS[name]
    with pytest.raises(LipisearchError, match=f"'hi' has no .* '{name}'; choose discriminative$"):
        choose_method(small, name, False)

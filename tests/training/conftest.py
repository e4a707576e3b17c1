"""These tests need the `train` extra and KenLM. CI has both; elsewhere they may be left out."""

import os
import shutil
from importlib.util import find_spec

_READY = shutil.which("lmplz") and all(map(find_spec, ["torch", "pycrfsuite", "kenlm"]))

collect_ignore_glob = [] if _READY or os.environ.get("CI") else ["test_*.py"]

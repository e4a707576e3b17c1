import shlex
import shutil

import pytest

from lipisearch.cli.app import create_app
from lipisearch.cli.demo import SAMPLE


@pytest.fixture
def file(tmp_path):
    def write(content, name="f"):
        (tmp_path / name).write_text(content, encoding="utf-8", newline="")
        return tmp_path / name

    return write


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, in a folder with the sample's files. Gives its output."""
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        arguments = [*shlex.split(line), *map(str, more)]
        create_app(arguments)(arguments, standalone_mode=False)
        return capsys.readouterr().out

    return run

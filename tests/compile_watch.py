"""A real server that logs each kernel that it compiles, or loads from the disk."""

import http.client
import json
import re
import subprocess
import sys
from contextlib import closing, contextmanager
from urllib.parse import urlencode

WATCHED = """
import sys
from lipisearch.cli.app import main
from lipisearch.kernels.dispatch import Kernel

def watched(kernel, signature, compile=Kernel.compile, log=open(sys.argv.pop(1), "a")):
    print(kernel.py_func.__module__, kernel.__name__, signature, file=log, flush=True)
    return compile(kernel, signature)

Kernel.compile = watched
main()
"""


@contextmanager
def watching(index, log, *options):
    """Yields a function that makes a request. On leaving, none may have compiled anything."""
    command = [sys.executable, "-c", WATCHED, log, "serve", "--index", index.path, "--port", "0"]
    with subprocess.Popen([*command, *options], stderr=subprocess.PIPE, text=True) as process:
        try:
            found = (re.search(r"Serving .*//(.*?)/", line) for line in process.stderr)
            address, before = next(filter(None, found))[1], log.read_text()

            def get(route, **parameters):
                with closing(http.client.HTTPConnection(address, timeout=300)) as connection:
                    connection.request("GET", f"/api/{route}?{urlencode(parameters)}")
                    reply = connection.getresponse()
                    return reply.status, json.load(reply)

            yield get
            assert before and log.read_text().removeprefix(before).splitlines() == []
        finally:
            process.terminate()

"""docs/catalogue.md, run as it stands but for its ports and paths, behind a real nginx."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect

from lipisearch.web.sockets import listening

pytest_plugins = ["web_fixtures"]
GUIDE = (Path(__file__).parents[2] / "docs" / "catalogue.md").read_text("utf-8")
TEMPORARY = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.S)


def run(command):
    arguments = [sys.executable, "-m", *shlex.split(command)]
    return subprocess.run(arguments, check=True, stdout=subprocess.PIPE, text=True).stdout


def nginx_options(folder, port, upstream):
    site = blocks("nginx")[0].replace("listen 80", f"listen 127.0.0.1:{port}")
    paths = "".join(f"{kind}_temp_path {kind};" for kind in TEMPORARY)
    http = f"access_log off; {paths} {site.replace('http://127.0.0.1:8000', upstream)}"
    (folder / "nginx.conf").write_text(f"pid nginx.pid; events {{}} http {{ {http} }}")
    return ["-p", folder, "-c", "nginx.conf", "-e", "error.log"]


def test_from_a_spreadsheet_to_a_site(need, visit, serving, tmp_path, monkeypatch):
    nginx = need(shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin"), "nginx")
    monkeypatch.chdir(tmp_path)
    Path("songs.csv").write_text(blocks("csv")[0], "utf-8")
    index, fields, by_parts, by_years, serve, curl, delete = "".join(blocks("sh")).splitlines()
    run(index)
    assert re.search(r"singer +names", run(fields))
    assert re.search(r" 1\. .*Pehli", run(by_parts))
    assert re.search(r"Lalten Toli\D+3|3\D+Lalten Toli", run(by_years))
    with listening("127.0.0.1", 0) as free:
        port = free.getsockname()[1]
    with serving(*shlex.split(serve)[1:]) as upstream:
        subprocess.run(proxy := [nginx, *nginx_options(tmp_path, port, upstream)], check=True)
        try:
            to_loopback = ["--noproxy", "*", "--connect-to", f"::127.0.0.1:{port}"]
            reply = json.loads(subprocess.check_output([*shlex.split(curl), *to_loopback]))
            assert reply["total"] == 3 and reply["facets"]["album"][0]["count"] == 2
            page = visit(f"http://127.0.0.1:{port}/lyrics/")
            expect(page.locator("#hits h2").first).to_have_text("Pehli baarish")
            expect(page.locator("#facets legend")).to_have_text(
                ["Album", "Singer", "Year", "Plays"]
            )
            page.get_by_role("link", name="Gilahari Band").first.click()
            expect(page.locator("#status")).to_have_text("2 results")
            run(delete)
            page.reload()
            expect(page.locator("#status")).to_have_text("1 result")
            page.locator("#q").fill(
                "बारिश " * 330
            )  # its URL is longer than nginx allows by default
            page.locator("#hits > li > a").first.click()
            expect(page.locator("#text")).to_contain_text("taal bajati")
            page.goto(f"http://127.0.0.1:{port}/lyrics/docs")
            expect(page.get_by_role("heading", name="GET /api/suggest")).to_be_visible()
        finally:
            subprocess.run([*proxy, "-s", "stop"], check=True)

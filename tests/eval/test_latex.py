import shutil
import subprocess
from pathlib import Path

from lipisearch.eval import latex
from lipisearch.eval.comparison import compared
from lipisearch.eval.measures import evaluate

NAMES = [r"\input{x} 5% & #1", "[a]_b^^M ~ $x$", '*<a|b> "c" --k !`d\n\\end{table}']
PAGE = (
    r"""\documentclass{article}\usepackage{booktabs}\begin{document}\input{table}\end{document}"""
)


def table():
    qrels = {str(n): {"a": 1} for n in range(12)}
    ranks = [lambda n: n % 2, lambda n: 1, lambda n: 0]
    runs = ({q: {"a": float(rank(int(q))), "b": 0.5} for q in qrels} for rank in ranks)
    measures = ["P_1", "nDCG(gains={0:0,1:3})@5", "NumRet"]
    results = {name: evaluate(qrels, run, measures) for name, run in zip(NAMES, runs, strict=True)}
    return latex.table({"all": compared(results), "cross-script": compared(results)}, {"x": NAMES})


def test_the_best_is_bold_and_differences_are_marked():
    rows = [line.split(" & ")[-3:] for line in table().splitlines() if line.endswith(r"& 24 \\")][
        :3
    ]
    assert [row[0] for row in rows] == [
        "0.5000",
        r"\textbf{1.0000}\rlap{$^{\uparrow}$}",
        r"0.0000\rlap{$^{\downarrow}$}",
    ]


def test_latex_prints_names_as_they_are(tmp_path, need):
    need(shutil.which("pdflatex"), "pdflatex, with the booktabs package")
    (tmp_path / "table.tex").write_text(table())
    shown = r"\showboxdepth=99\showboxbreadth=9999\tracingoutput=1"
    (tmp_path / "page.tex").write_text(shown + PAGE)
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-draftmode", "page.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, stdin=subprocess.DEVNULL)
    # The log lists each glyph of the page after its font.
    log = (tmp_path / "page.log").read_text("latin-1").splitlines()
    glyphs = "".join(
        line.split(" ")[1] for line in log if line.lstrip(".")[:3] in ("\\OT", "\\TS", "\\OM")
    )
    for printed in ("inputfxg5%&#1", "[a]b^^M~$x$", '*<ajb>"c"--k!', "endftableg"):
        assert printed in glyphs  # in the symbol font, f, g and j are the braces and the bar


def test_eval_writes_a_table_of_runs(cli, file):
    file("1 Q0 hi-verse-01 1 2 x\n", "my_first.run")
    cli("eval qrels.txt my_first.run -m P@1,bpref --latex table.tex")
    text = Path("table.tex").read_text()
    assert r"System & P@1 & bpref \\" in text and r"my\_first.run & 0.0333 & " in text

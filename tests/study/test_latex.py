import shutil
import subprocess
from pathlib import Path

import pytest

from palace_gym.study.output.cells import Cell, Table
from palace_gym.study.output.documents.latex import as_latex
from palace_gym.study.output.documents.outline import Passage

pytestmark = pytest.mark.skipif(not shutil.which("pdflatex"), reason="no pdflatex is on PATH.")

LABELS = [r"\input{missing}", "[a] 50% & #1", "*x^2~_$", "λ=0.5 é ą 倉庫 −1", '<a|b> "c" --d']
WIDE = ["method", *(f"a long heading {number} (steps)" for number in range(12))]
PAPERS = {
    "alone": None,
    "plain": r"\documentclass{article}",
    "with packages": r"\documentclass[twocolumn]{article}\usepackage{graphicx}",
}


@pytest.mark.parametrize("preamble", PAPERS.values(), ids=PAPERS)
def test_any_label_compiles_alone_and_in_a_paper(preamble):
    rows = [[label, *[Cell("+1.0%", "−2% to 4%")] * 12] for label in LABELS]
    Path("summary.tex").write_text(as_latex([Passage([], [Table(LABELS[1], WIDE, rows)] * 60)], str))
    Path("paper.tex").write_text(
        rf"{preamble}\begin{{document}}\input{{summary}}\typeout{{after}}\end{{document}}"
    )
    command = [
        "pdflatex",
        "-draftmode",
        "-halt-on-error",
        "-no-shell-escape",
        "paper" if preamble else "summary",
    ]
    log = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True).stdout
    assert (b"\nafter" in log) == bool(preamble)
    assert (b"Overfull" in log) == (preamble == PAPERS["plain"])  # which has nothing to shrink a table with

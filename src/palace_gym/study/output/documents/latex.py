r"""summary.tex: tables that need no package. It compiles by itself, and as an \input of a paper."""

import re
import string
import unicodedata
from collections.abc import Callable, Iterator, Sequence

from palace_gym.study.output.cells import Table
from palace_gym.study.output.documents.outline import Passage

# LaTeX's own \@nodocument is \relax once a document has begun.
_OPENING = r"""% Compile this file, or \input it after \begin{document}.
% It uses booktabs if that is loaded, and graphicx to shrink a table that is wider than the line.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\palaceend{}
\else
  \def\palaceend{\end{document}}
  \documentclass{article}
  \usepackage{graphicx}
  \setlength{\oddsidemargin}{0pt}
  \setlength{\textwidth}{6.5in}
  \begin{document}
\fi
\providecommand{\toprule}{\hline}
\providecommand{\midrule}{\hline}
\providecommand{\bottomrule}{\hline}
\providecommand{\palacefit}[1]{\sbox0{#1}%
  \ifdefined\resizebox\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{#1}}\fi\fi\usebox0}
% pdfLaTeX has no glyph for most of Unicode, so it prints the code point.
\providecommand{\palaceletter}[2]{\ifdefined\Umathchar#1\else[U+#2]\fi}
"""
_COLUMNS_IN_A_COLUMN = 5  # a table with more spans both columns of a paper
_TABLES_AT_A_TIME = 16  # LaTeX can hold only so many back

_SIGNS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    # At the start of a row these would be read as part of the \\ before; the others form ligatures.
    **{sign: f"{{{sign}}}" for sign in "[*`"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": "$<$", ">": "$>$", "|": "$|$", '"': r"\texttt{\char34}"},
    **{"−": "$-$", "–": "--", "—": "---", "×": r"$\times$", "→": r"$\to$", "…": r"\dots{}", "’": "'"},
    **{"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "æ": r"\ae{}", "Æ": r"\AE{}", "ł": r"\l{}", "Ł": r"\L{}"},
}
_GREEK = "alpha beta gamma delta epsilon eta theta kappa lambda mu pi rho sigma tau phi omega"
_SIGNS |= {letter: f"$\\{name}$" for letter, name in zip("αβγδεηθκλμπρστφω", _GREEK.split(), strict=True)}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def as_latex(passages: Sequence[Passage], shorten: Callable[[str], str]) -> str:
    def escaped(text: str) -> str:
        text = unicodedata.normalize("NFC", " ".join(shorten(text).split()))
        return "".join(map(_letter, re.sub("-(?=-)", "-\0", text)))

    blocks = [_OPENING]
    tables = [table for passage in passages for table in passage.tables]
    for number, table in enumerate(tables, 1):
        blocks.append("\n".join(_lines(table, number, escaped)) + "\n")
        if number % _TABLES_AT_A_TIME == 0:
            blocks.append("\\clearpage\n")
    return "\n".join([*blocks, "\\palaceend\n"])


def _lines(table: Table, number: int, escaped: Callable[[str], str]) -> Iterator[str]:
    def row(cells: Sequence[str], size: str = "", gap: str = "") -> str:
        return f"    {' & '.join(size + escaped(cell) if cell else '' for cell in cells)} \\\\{gap}"

    columns = "l" * table.text_columns + "r" * (len(table.header) - table.text_columns)
    environment = "table*" if len(table.header) > _COLUMNS_IN_A_COLUMN else "table"
    yield rf"\begin{{{environment}}}[htbp]"
    yield r"  \centering\small"
    yield rf"  \caption{{{escaped(f'{table.title}. {table.note}')}}}\label{{tab:palace-{number}}}"
    yield rf"  \smallskip\palacefit{{\begin{{tabular}}{{{columns}}}"
    yield r"    \toprule"
    # Units and intervals take a line of their own, which keeps the table narrow.
    names, _, units = zip(*(heading.partition(" (") for heading in table.header), strict=True)
    yield row(names)
    if any(units):
        yield row([unit and f"({unit}" for unit in units], r"\scriptsize ")
    yield r"    \midrule"
    for cells in table.cells:
        has_notes = any(cell.note for cell in cells)
        yield row([cell.value for cell in cells], gap="[-2pt]" if has_notes else "")
        if has_notes:
            yield row([cell.note for cell in cells], r"\scriptsize ")
    yield r"    \bottomrule"
    yield r"  \end{tabular}}"
    yield rf"\end{{{environment}}}"


def _letter(letter: str) -> str:
    if letter in _SIGNS:
        return _SIGNS[letter]
    if not letter.isprintable():
        return "{}"
    if letter.isascii():
        return letter
    parts = unicodedata.normalize("NFD", letter)
    if parts[0] in string.ascii_letters and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return rf"\palaceletter{{{letter}}}{{{ord(letter):04X}}}"

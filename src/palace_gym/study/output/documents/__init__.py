"""A study's findings as text to paste: Markdown and LaTeX."""

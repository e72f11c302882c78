import re
import shlex
import sys
from pathlib import Path

from tests.test_docs import blocks

PAGE = "docs/protocols.md"


def test_the_page_on_protocols_works_as_written(example, palace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    protocol, tests, observer = blocks(PAGE, "python")
    Path("bidder.py").write_text(protocol)
    for line in "".join(blocks(PAGE, "sh")).splitlines():
        assert palace(*shlex.split(line)[1:]).code == 0, line
    names = re.findall(r"def (test_\w+)", tests)
    assert names
    exec(tests + "".join(f"{name}()\n" for name in names), {})
    del sys.modules["bidder"]
    exec(observer, {})

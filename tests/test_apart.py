import os

import pytest

from regressionlab import apart

MODULE = """
import os
from regressionlab import apart
apart.reply(lambda code: os._exit(3) if code else [os.environ.get("PYTHONPATH"), os.listdir()])
"""


def test_it_imports_as_we_do_with_no_change_to_pythonpath(tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text(MODULE)
    monkeypatch.syspath_prepend(tmp_path)
    assert apart.ask("only_here", 0) == [os.environ.get("PYTHONPATH"), []]
    with pytest.raises(apart.NoReply, match="it ended Python"):
        apart.ask("only_here", 1)

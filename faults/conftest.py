import signal

import pytest

signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that namespaces are removed too


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

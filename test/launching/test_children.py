import signal

from embodied_ros.launching.children import Fork, end_children


def forked(tmp_path, monkeypatch, source):
    (tmp_path / "some_node.py").write_text(f"import os, sys, time\n{source}")
    monkeypatch.syspath_prepend(tmp_path)
    return Fork("some_node", ["word"], {"GREETING": "hello"})


def test_a_fork_gets_its_words_and_gives_its_output_and_status(tmp_path, monkeypatch):
    source = "print(__name__, os.environ['GREETING'], sys.argv[1:]); os.write(2, b'from C'); sys.exit(2)"
    child = forked(tmp_path, monkeypatch, source)
    with child.stdout:
        assert child.stdout.read() == "__main__ hello ['word']\nfrom C"
    child.wait()
    assert child.poll() == 2


def test_a_fork_that_ignores_its_signal_is_killed(tmp_path, monkeypatch):
    source = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); print('deaf'); time.sleep(60)"
    child = forked(tmp_path, monkeypatch, source)
    with child.stdout:
        assert child.stdout.readline() == "deaf\n"
        end_children([child], 0.1)
    assert child.poll() == -signal.SIGKILL

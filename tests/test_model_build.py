"""How the build comes by Netflix's models. Downloads go to a server of the test's own."""

import functools
import hashlib
import http.server
import socket
import sys
import threading

import harness
import pytest

from tools import vmaf_models

FILES = {"first.json": b"one", "newer/second.json": b"two"}


def write_files(folder, files=FILES):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves FILES, which stand in for the models, from its folder."""
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    folder = write_files(tmp_path / "served")
    handler = functools.partial(Handler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        server.folder, server.requests = folder, requests
        hashes = {name: hashlib.sha256(data).hexdigest() for name, data in FILES.items()}
        monkeypatch.setattr(vmaf_models, "MODELS", hashes)
        monkeypatch.setenv("VMAF_MODELS_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.delenv("QUALITY_SHARED", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def contents(wish):
    return [path.read_bytes() for path in vmaf_models.files_in(vmaf_models.find_folder(wish))]


def test_the_models_are_downloaded_once(server):
    assert contents("auto") == contents("auto") == [b"one", b"two"]
    assert server.requests == ["/first.json", "/newer/second.json"]


def test_a_damaged_cache_is_repaired(server):
    (vmaf_models.find_folder("auto") / "second.json").write_text("tw")
    assert contents("auto") == [b"one", b"two"]


@pytest.mark.parametrize(("served", "reason"), [(b"other", "pinned SHA-256"), (None, "404")])
def test_a_bad_download_is_not_kept_and_ends_the_attempt(server, tmp_path, capsys, served, reason):
    path = server.folder / "first.json"
    path.write_bytes(served) if served else path.unlink()
    assert vmaf_models.find_folder("auto") is None
    assert reason in capsys.readouterr().err
    assert server.requests == ["/first.json"]
    assert list(tmp_path.glob("cache/**/*.json")) == []


def test_a_silent_server_is_given_up(server, monkeypatch, capsys):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("VMAF_MODELS_URL", f"http://127.0.0.1:{silent.getsockname()[1]}")
        monkeypatch.setattr(vmaf_models, "TIMEOUT", 0.05)
        assert vmaf_models.find_folder("auto") is None
    assert "-Dmodels=FOLDER" in capsys.readouterr().err


def test_folders_need_no_download(server, tmp_path, monkeypatch, capsys):
    assert contents(str(server.folder)) == [b"one", b"two"]
    write_files(tmp_path / "shared/models", {"second.json": b"two"})
    monkeypatch.setenv("QUALITY_SHARED", str(tmp_path / "shared"))
    assert contents("auto") == [b"two"]
    assert capsys.readouterr().err.endswith("shared/models: first.\n")
    assert vmaf_models.find_folder("none") is None
    assert server.requests == []


@pytest.mark.parametrize(
    ("files", "reason"), [({"first.json": b"edited"}, "differs from"), ({}, "holds none")]
)
def test_a_wrong_folder_is_an_error(server, tmp_path, files, reason):
    with pytest.raises(vmaf_models.ModelError, match=reason):
        vmaf_models.find_folder(str(write_files(tmp_path / "mine", files)))


def test_the_pinned_hashes_are_those_of_the_real_models(shared):
    assert len(vmaf_models.files_in(shared / "models")) == len(vmaf_models.MODELS) == 13


def test_the_build_goes_on_without_models_and_says_so(server, tmp_path):
    setup = ["meson", "setup", tmp_path / "build", harness.ROOT, "-Dconfiguration=small"]
    output = harness.run([*setup, "-Dcuda=disabled", "-Dvulkan=disabled"]).stdout
    assert "WARNING: No VMAF model will be built in: cannot download http://127.0.0.1" in output
    assert "VMAF models   : NO" in output


def test_the_command_fails_on_a_wrong_folder(tmp_path):
    result = harness.run([sys.executable, vmaf_models.__file__, tmp_path], check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert "holds none of Netflix's models" in result.stderr

import functools
import hashlib
import threading
from dataclasses import replace
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from animation.catalogue import Entry, entries, find_data, in_catalogue, obtain
from animation.errors import InputError

CONTENT = b"HIERARCHY\n" * 20_000


@pytest.fixture
def entry(tmp_path, monkeypatch):
    """A file on a loopback server of the test's own."""
    monkeypatch.delenv("FOOTWORK_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "walk.bvh").write_bytes(CONTENT)
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/walk.bvh"
        digest = hashlib.sha256(CONTENT).hexdigest()
        yield Entry("set/walk.bvh", url, digest, "A studio", "CC0", "Its actors")
        server.shutdown()


def test_a_file_is_downloaded_once_with_its_licence(entry, tmp_path, capsys):
    path = obtain(entry, tmp_path / "cache")
    assert path.read_bytes() == CONTENT
    printed = capsys.readouterr()
    assert (printed.out, "CC0" in printed.err, "Its actors" in printed.err) == ("", True, True)
    (tmp_path / "walk.bvh").unlink()
    assert obtain(entry, tmp_path / "cache") == path


def test_a_damaged_copy_in_the_cache_is_replaced(entry, tmp_path):
    obtain(entry, tmp_path / "cache").write_bytes(b"HIER")
    assert obtain(entry, tmp_path / "cache").read_bytes() == CONTENT


def test_a_failed_download_leaves_nothing_and_gives_the_way_out(entry, tmp_path):
    with pytest.raises(InputError, match=r"404.*FOOTWORK_DATA"):
        obtain(replace(entry, url=entry.url + ".gone"), tmp_path / "cache")
    (tmp_path / "walk.bvh").write_bytes(CONTENT[:-1])
    with pytest.raises(InputError, match="SHA-256"):
        obtain(entry, tmp_path / "cache")
    assert not (tmp_path / "cache").exists()


def test_the_users_own_folder_comes_first_and_is_checked(entry, tmp_path, monkeypatch):
    monkeypatch.setenv("FOOTWORK_DATA", str(tmp_path / "mine"))
    assert obtain(entry, tmp_path / "cache").is_relative_to(tmp_path / "cache")
    mine = tmp_path / "mine" / entry.name
    mine.parent.mkdir(parents=True)
    mine.write_bytes(CONTENT)
    assert obtain(entry, tmp_path / "cache") == mine
    mine.write_bytes(b"edited")
    with pytest.raises(InputError, match="SHA-256"):
        obtain(entry, tmp_path / "cache")


def test_an_unknown_name_gets_the_nearest():
    assert in_catalogue("cmu_bvh\\07_01.bvh")
    assert not in_catalogue("07_01.bvh")
    with pytest.raises(InputError, match=r"'cmu_bvh/07_01\.bvh'"):
        find_data("cmu/07_01.bvh")


def test_the_hashes_are_those_of_the_data(data_dir, monkeypatch):
    assert [name for name, entry in entries().items() if not entry.is_at(data_dir / name)] == []
    monkeypatch.setenv("FOOTWORK_DATA", str(data_dir))
    assert find_data("cmu_bvh/07_01.bvh") == data_dir / "cmu_bvh" / "07_01.bvh"

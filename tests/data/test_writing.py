"""Every output is written through `replacing`."""

import errno
import os
import resource
import stat
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from lxml import etree

from rasor import RasorError
from rasor._files import replacing


def write(path, text="new"):
    with replacing(path) as scratch:
        scratch.write_text(text)


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out.json").write_text("old")
    return tmp_path / "out.json"


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664, 0o444, 0o755])
def test_a_file_keeps_its_mode_and_is_private_while_it_is_written(out, mode):
    out.chmod(mode)
    os.utime(out, (0, 0))
    with replacing(out) as scratch:
        assert mode_of(scratch.parent) & 0o077 == 0
        scratch.write_text("new")
        assert out.read_text() == "old"
    assert (out.read_text(), mode_of(out), names_in(out.parent)) == ("new", mode, [out.name])
    assert out.stat().st_mtime > 0


def test_a_new_file_has_the_usual_mode_whichever_library_writes_it(out):
    with replacing(out.with_name("weights")) as scratch:
        safetensors.numpy.save_file({"a": np.zeros(1)}, scratch)
    assert mode_of(out.with_name("weights")) == mode_of(out)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root may give a file away")
def test_owner_and_group_are_kept_or_else_the_new_group_gains_nothing(out, monkeypatch):
    os.chown(out, 1234, 5678)
    out.chmod(0o664)
    write(out)
    assert (out.stat().st_uid, out.stat().st_gid, mode_of(out)) == (1234, 5678, 0o664)

    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "chown", refuse)
    write(out)
    assert mode_of(out) == 0o644


@pytest.mark.parametrize("name", ["out.json", "not-yet.json"])
def test_a_link_stays_and_its_file_is_written(out, name):
    link = out.parent / "links" / "latest"
    link.parent.mkdir()
    link.symlink_to(f"../{name}")
    write(link)
    assert link.is_symlink() and out.with_name(name).read_text() == "new"


def test_a_pipe_is_sent_the_content_and_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write(pipe)
        assert reader.read() == "new" and pipe.is_fifo()


def test_a_redirected_stream_is_added_to(out):
    with out.open("a") as stream:
        write(Path(f"/dev/fd/{stream.fileno()}"))
    assert out.read_text() == "oldnew"


def test_the_longest_name_can_be_written(tmp_path):
    write(tmp_path / ("é" * 127))
    assert names_in(tmp_path) == ["é" * 127]


def test_a_rerun_clears_what_a_kill_left_and_nothing_else(out):
    program = (
        "import os, pathlib, sys, rasor._files\nwith rasor._files.replacing(pathlib.Path(sys.argv[1])): os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", program, out]).returncode == 9
    assert len(names_in(out.parent)) == 2
    others = [".other.json.0123abcd.partial", ".out.json.notes.partial"]
    for name in others:
        out.with_name(name).touch()
    write(out)
    assert names_in(out.parent) == [*others, out.name]


def test_a_live_writer_is_left_alone(out):
    with replacing(out) as scratch:
        scratch.write_text("slow")
        write(out, "quick")
    assert (out.read_text(), names_in(out.parent)) == ("slow", [out.name])


@contextmanager
def room_for(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    "save",
    [
        lambda path: path.write_bytes(bytes(8000)),
        lambda path: etree.ElementTree(etree.XML(f"<a>{'b' * 8000}</a>")).write(path),
        lambda path: safetensors.numpy.save_file({"a": np.zeros(999)}, path),
    ],
)
def test_no_room_is_one_line_with_the_file_and_the_old_one_stays(out, save):
    with pytest.raises(RasorError) as caught, room_for(1000), replacing(out) as scratch:
        save(scratch)
    assert str(caught.value).startswith(f"cannot write {out}: File too large; ")
    assert (out.read_text(), names_in(out.parent)) == ("old", [out.name])


def test_no_room_for_an_index_is_one_line(rasor, out):
    with room_for(1000):
        outcome = rasor("index", out, "--out", out.parent / "index")
    assert outcome.refused("rasor-index.sqlite") and "room" in outcome.err


def test_an_error_about_another_file_is_not_blamed_on_the_output(out):
    with pytest.raises(FileNotFoundError), replacing(out):
        out.with_name("input").read_text()


def test_a_file_that_windows_holds_open_is_named(out, monkeypatch):
    def in_use(source, target):
        error = PermissionError(errno.EACCES, "Access is denied", str(source), None, str(target))
        error.winerror = 5
        raise error

    monkeypatch.setattr(Path, "replace", in_use)
    with pytest.raises(RasorError, match=r"out\.json: it is open in another program"):
        write(out)

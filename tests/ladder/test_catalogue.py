"""--catalogue, on real schedulers and workers of Dask's that listen on loopback."""

import csv
import json
import logging
import os
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import browser
import harness
import ladder_clips as clips
import pytest

from quality_ladder.catalogue import driver, overview, task
from quality_ladder.catalogue.outcome import Entry, Outcome, summarise

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")

PATIENCE = 300  # seconds, after which a test that hangs fails
ENV = {**os.environ, "PYTHONPATH": str(harness.ROOT), "QUALITY_BIN": str(harness.BIN)}
ODD = "=<i>Zoë</i> & co/2"


@contextmanager
def cluster(threads=0):
    """A scheduler, and with `threads` a worker in this process, which starts quickly."""
    with distributed.LocalCluster(
        n_workers=1 if threads else 0,
        threads_per_worker=threads or 1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        memory_limit=None,
        silence_logs=logging.CRITICAL,
    ) as started:
        yield started


@contextmanager
def process(*args, env=ENV, **options):
    with subprocess.Popen([sys.executable, "-m", *map(str, args)], env=env, **options) as started:
        try:
            yield started
        finally:
            started.kill()


def worker(address, **options):
    local = ["--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--no-dashboard"]
    plain = ["--no-nanny", "--nthreads=1", "--memory-limit=0", "--local-directory=."]
    return process("distributed.cli.dask_worker", address, *local, *plain, **options)


@pytest.fixture(scope="module")
def scheduler():
    with cluster(threads=2) as started:
        yield started.scheduler_address


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("catalogue")
    source = clips.encode(folder / "source.mkv", "testsrc2=s=96x64:r=10:d=0.5", codec="ffv1")
    return (
        source,
        clips.encode(folder / "high.mp4", source),
        clips.encode(folder / "low.mp4", source, q=20),
    )


@pytest.fixture
def listed(tmp_path, videos):
    """Writes titles.csv. Each title has a folder of that name with a source and one encode."""

    def write(*names, more=()):
        for name in names:
            if not (tmp_path / name).exists():
                (tmp_path / name).mkdir()
                for video in videos[:2]:
                    shutil.copy(video, tmp_path / name)
        rows = [[name, f"{name}/source.mkv", f"{name}/*.mp4"] for name in names]
        with (tmp_path / "titles.csv").open("w", encoding="utf-8") as file:
            csv.writer(file).writerows([["title", "source", "encodes"], *rows, *more])

    return write


@pytest.fixture
def catalogue(ladder, scheduler):
    def run(*args, on=scheduler, **expected):
        place = ["--scheduler", on] if on else []
        return ladder("--catalogue", "titles.csv", "--metrics=psnr", *place, *args, **expected)

    return run


@pytest.fixture
def scored(monkeypatch):
    """Gives the titles that the worker in this process has scored since the last call."""
    names, run_title = [], task.run_title

    def recording(request):
        names.append(request.out.name)
        return run_title(request)

    def since():
        found, names[:] = sorted(names), []
        return found

    monkeypatch.setattr(task, "run_title", recording)
    return since


def titles(out="out"):
    return {t["name"]: t for t in json.loads(Path(out, "catalogue.json").read_text())["titles"]}


def statuses(out="out"):
    return {name: title["status"] for name, title in titles(out).items()}


def tools_that(tmp_path, title, action):
    """A folder for --ffmpeg whose ffprobe first runs `action`, in the middle of that title."""
    folder = tmp_path / "tools"
    folder.mkdir()
    for program in harness.BIN.iterdir():
        if program != harness.FFPROBE:
            (folder / program.name).symlink_to(program)
    (folder / "ffprobe").write_text(
        f"#!/bin/sh\ncd {shlex.quote(str(tmp_path))}\n"
        f'case "$*" in *packet*/{title}/high.mp4) {action} ;; esac\n'
        f'exec {shlex.quote(str(harness.FFPROBE))} "$@"\n'
    )
    (folder / "ffprobe").chmod(0o755)
    return folder


def test_titles_get_the_ladders_of_single_runs_and_failures_stop_none(
    catalogue, ladder, listed, videos
):
    listed(
        "broken",
        more=[
            ["missing", "nowhere.mkv", videos[1]],
            ["unreadable", videos[0], "titles.csv"],
            ["bare", videos[0]],
            ["sourceless"],
            [ODD, *videos],
        ],
    )
    Path("broken/bad.mp4").write_text("no video")
    outcome = catalogue(status=1)
    found = titles()
    assert [t["status"] for t in found.values()] == ["failed"] * 5 + ["finished"]
    assert "6 titles: 1 finished, 5 failed" in outcome.stdout
    for name, hint in [
        ("broken", "bad.mp4"),
        ("missing", "nowhere.mkv: no such file"),
        ("unreadable", "titles.csv"),
        ("bare", "line 5 names no encodes"),
        ("sourceless", "line 6 names no source"),
    ]:
        assert hint in found[name]["errors"][-1]
        assert f"error: {name}: {found[name]['errors'][-1]}" in outcome.stderr
    assert found["broken"]["ladder"]["renditions"] == 1

    single = ladder(*videos, "--metrics=psnr", out="single").json
    assert json.loads(Path("out", found[ODD]["folder"], "ladder.json").read_text()) == single
    rungs = [r for r in reversed(single["renditions"]) if r["suggested"]]
    expected = [(r["bitrate"], r["scores"][single["key"]]) for r in rungs]
    assert [(r["bitrate"], r["score"]) for r in found[ODD]["ladder"]["rungs"]] == expected
    rows = list(csv.DictReader(Path("out/catalogue.csv").read_text("utf-8").splitlines()))
    ours = [row for row in rows if row["title"] == f"'{ODD}"]
    assert [(int(row["bitrate"]), float(row["score"])) for row in ours] == expected
    assert len(rows) == 5 + len(rungs)


def test_a_title_is_redone_if_and_only_if_it_has_changed(
    catalogue, listed, scored, videos, command
):
    listed("a", "b")
    catalogue()
    assert scored() == ["a", "b"]

    # With nothing to do, it does not even ask the scheduler.
    listed("b", "a")
    Path("out").rename("moved")
    os.chdir("a")
    same = ["--catalogue=../titles.csv", "--metrics=psnr", "--out=../moved"]
    assert "2 kept" in command(*same, "--backend=auto", "--scheduler=nonsense://").stdout
    os.chdir("..")
    Path("moved").rename("out")

    Path("a/source.mkv").touch()
    shutil.copy(videos[1], "b")
    assert "2 kept" in catalogue().stdout
    catalogue(on="nonsense://")
    assert scored() == []

    # Other content, with the same size and time.
    encode, before = Path("a/high.mp4"), Path("a/high.mp4").stat()
    encode.write_bytes(encode.read_bytes().replace(b"VideoHandler", b"VideoHandlex"))
    os.utime(encode, ns=(before.st_atime_ns, before.st_mtime_ns))
    catalogue()
    assert scored() == ["a"]

    shutil.copy(videos[2], "b")
    catalogue()
    assert scored() == ["b"]

    listed("a")
    Path("out/titles/a/report.html").unlink()
    catalogue()
    assert scored() == ["a"]
    catalogue("--enough=20")
    assert scored() == ["a"]

    Path("a/source.mkv").rename("away")
    catalogue("--enough=20", status=1)
    assert titles()["a"]["ladder"] is None
    Path("away").rename("a/source.mkv")
    assert "1 kept" in catalogue("--enough=20").stdout


def test_packages_images_and_raw_video_count_by_their_content(catalogue, scored, videos):
    source, high, low = videos

    playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:0.5,\nsegment.ts\n#EXT-X-ENDLIST\n"
    Path("list.m3u8").write_text(playlist)
    clips.encode("segment.ts", high)
    clips.encode("%d.png", source, codec="png")
    clips.encode("raw.yuv", source, "-f", "rawvideo", codec="rawvideo")
    Path("titles.csv").write_text(
        "title,source,source size,source rate,encodes\n"
        f"hls,{source},,,list.m3u8\nimages,%d.png,,10,{high}\nraw,raw.yuv,96x64,10,{high}\n"
    )
    catalogue()
    assert scored() == ["hls", "images", "raw"]
    assert "3 kept" in catalogue().stdout
    clips.encode("segment.ts", low)
    clips.encode("%d.png", high, codec="png")
    catalogue()
    assert scored() == ["hls", "images"]


def test_encodes_are_made_and_two_catalogues_compared(catalogue, command, listed, videos):
    listed(more=[["a", videos[0]]])
    grid = ["--encoder=mpeg4", "--heights=1080,64", "--crf=4,16"]
    catalogue(*grid, out="old")
    catalogue(*grid, "--encoder-option=g=1", out="new")
    assert titles("new")["a"]["ladder"]["renditions"] == 2
    command("--bd-rate", "old", "new", "--out=compared")
    (mean,) = json.loads(Path("compared/bd-rate.json").read_text())["mean"].values()
    single = command("--bd-rate", "old/titles/a", "new/titles/a").stdout
    assert mean["percent"] > 0 and f"BD-rate: {mean['percent']:+.4f}%" in single


def test_a_worker_is_killed_on_the_way(catalogue, listed, tmp_path):
    listed("a", "b", "c")
    tools = tools_that(tmp_path, "b", "mkdir once && echo $PPID >victim && kill -KILL $PPID")
    with cluster() as started, ExitStack() as stack:
        address = started.scheduler_address
        workers = {w.pid: w for w in (stack.enter_context(worker(address)) for _ in range(2))}
        started.wait_for_workers(2, PATIENCE)
        catalogue("--ffmpeg", tools, on=address)
        assert workers.pop(int(Path("victim").read_text())).wait(PATIENCE) == -signal.SIGKILL
        assert [survivor.poll() for survivor in workers.values()] == [None]
    assert statuses() == dict.fromkeys("abc", "finished")
    assert titles()["b"]["ladder"] == titles()["a"]["ladder"]


def test_a_title_that_kills_its_workers_takes_no_other_with_it(catalogue, listed, monkeypatch):
    """Dask's verdict is raised here; it falls on the bystander only in the other's company."""
    seen = []

    def run(request):
        seen.append(name := request.out.name)
        if name == "fatal" or seen.count(name) == 1:
            raise distributed.KilledWorker(name, SimpleNamespace(address="a worker"), 3)
        return Outcome("finished")

    monkeypatch.setattr(task, "run", run)
    listed("fatal", "bystander")
    assert "error: fatal: every worker that took it died" in catalogue(status=1).stderr
    assert statuses() == {"fatal": "failed", "bystander": "finished"}
    assert sorted(seen) == ["bystander"] * 2 + ["fatal"] * 2


def test_a_worker_without_the_package_says_so(catalogue, listed):
    listed("a", "b")
    Path("quality_ladder.py").write_text("raise ModuleNotFoundError('no quality_ladder')")
    with cluster() as started, worker(started.scheduler_address, env=ENV | {"PYTHONPATH": "."}):
        outcome = catalogue(on=started.scheduler_address, status=1)
    assert "error: a, b: no quality_ladder; install quality-ladder in" in outcome.stderr


def test_a_local_cluster_is_private_and_an_interrupted_run_goes_on(
    catalogue, listed, scored, tmp_path
):
    listed("a", "b")
    os.mkfifo("never")
    # Whichever title comes second waits for ever.
    first = 'for f; do :; done; ln -sT "$f" first 2>/dev/null; [ "$(readlink first)" = "$f" ]'
    tools = tools_that(tmp_path, "*", f"{first} || read -r _ <never")
    args = ["--catalogue=titles.csv", "--out=out", "--metrics=psnr", "--backend=cpu", "--workers=1"]
    with process("quality_ladder", *args, "--ffmpeg", tools, stderr=subprocess.PIPE) as run:
        line = next(line for line in run.stderr if line.startswith(b"[1/2]"))
        assert line.endswith(b": finished\n")
        family = [psutil.Process(run.pid), *psutil.Process(run.pid).children(recursive=True)]
        hosts = set()
        for member in family:
            with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
                hosts |= {c.laddr.ip for c in member.net_connections() if c.status == "LISTEN"}
        assert hosts == {"127.0.0.1"}
        assert "another run is writing" in catalogue(status=1).stderr
        run.send_signal(signal.SIGTERM)
        # The pipe closes when the workers have gone too.
        assert b"Finished titles" in run.communicate(timeout=PATIENCE)[1]
        assert run.returncode == 130
    (pending,) = (name for name, status in statuses().items() if status == "pending")
    assert "2 finished (1 kept" in catalogue().stdout
    assert scored() == [pending]


def test_a_crash_in_one_title_stops_no_other(catalogue, listed, monkeypatch):
    def crash(request):
        raise MemoryError(request.out.name)

    monkeypatch.setattr(task, "run_title", crash)
    listed("a", "b", "c")
    catalogue(status=1)
    assert [t["errors"] for t in titles().values()] == [[f"MemoryError: {n}"] for n in "abc"]


def test_refusals(catalogue, command, listed, monkeypatch):
    listed("a")
    assert (
        "no Dask scheduler answers at nonsense://" in catalogue(on="nonsense://", status=1).stderr
    )
    assert statuses() == {"a": "pending"}
    assert "named in its file" in catalogue("a/source.mkv", status=2).stderr
    assert "no --scheduler" in catalogue("--workers=2", status=2).stderr
    assert "need --catalogue" in command("a", "b", "--out=x", "--workers=2", status=2).stderr
    assert "no metric 'nonsense'" in catalogue("--metrics=nonsense", on=None, status=2).stderr
    mine = Path("titles.csv").read_bytes()
    Path("catalogue.csv").write_bytes(mine)
    assert "catalogue.csv would be replaced" in catalogue(out=".", status=1).stderr
    assert Path("catalogue.csv").read_bytes() == mine
    monkeypatch.setattr(driver, "find_spec", lambda name: name != "distributed")
    assert "pip install distributed" in catalogue(status=1).stderr


def test_the_report_links_the_titles(firefox, catalogue, listed, videos, tmp_path):
    listed(more=[[ODD, *videos], ["<b>lost", "<script>.mkv", videos[1]]])
    catalogue(status=1)
    ladder = summarise(json.loads(next(tmp_path.glob("out/titles/*/ladder.json")).read_text()))
    entries = [
        Entry(ODD, "", Outcome("finished", [], ladder)),
        Entry("<b>lost", "", Outcome("failed", titles()["<b>lost"]["errors"])),
    ]
    for n in range(2, 10):
        rungs = [replace(rung, bitrate=rung.bitrate * n * n) for rung in ladder.rungs]
        entries.append(Entry(f"t{n}", "", Outcome("finished", [], replace(ladder, rungs=rungs))))
    page = tmp_path / "out/report.html"
    page.write_bytes(overview.files("<u>list", entries)[page.name])

    def shown():
        return browser.texts(firefox, "#titles tbody tr:not([hidden]) td:first-child")

    firefox.get(page.as_uri())
    assert browser.texts(firefox, "h1") == ["<u>list"]
    assert shown() == [entry.name for entry in entries]
    assert "<script>.mkv: no such file" in browser.texts(firefox, ".problems li")[0]
    for _ in range(2):
        firefox.find_element("xpath", "//button[.='kb/s']").click()
    assert shown()[:8] == [f"t{n}" for n in range(9, 1, -1)]
    firefox.find_element("id", "find").send_keys("ZOË")
    assert shown() == [ODD]
    browser.wait_for(firefox, "document.querySelector('#rungs .trace')")
    browser.hover(firefox, "rungs", ladder.rungs[-1].bitrate, ladder.rungs[-1].score, ODD)
    firefox.find_element("css selector", "#titles tr:not([hidden]) a").click()
    browser.wait_for(firefox, "document.querySelector('h1')?.textContent == 'source.mkv'")

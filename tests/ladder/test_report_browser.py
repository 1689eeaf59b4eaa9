"""report.html in Firefox, used with a mouse."""

import json
import shutil

import browser
import harness
import ladder_clips as clips
import pytest
from browser import hover, texts, wait_for

from quality_ladder import cli

# Each would be markup, a script or a placeholder somewhere.
NAMES = [
    "<img src=x onerror=document.title=1>&amp;.mp4",
    "<!--<script>{{7*7}}%{x}$a_1$.mp4",
    "<b>\"é日本'<br>.mp4",
]
SOURCE = "<i>source<script>.mkv"
# A black leader, and then pictures too large to be shown at full size.
PICTURE = "testsrc2=s=704x288:r=10:d=1.6,tpad=start=4"


def open_report(firefox, folder, *args):
    """Gives ladder.json. The page is moved away from its folder, as when it is sent on."""
    out = folder / "out"
    words = [*args, "--out", out, "--ffmpeg", harness.BIN, "--backend", "cpu"]
    assert cli.main([*map(str, words), "--metrics", "psnr"]) == 0
    result = json.loads((out / "ladder.json").read_text())
    for r in result["renditions"]:
        r["log"] = json.loads((out / r["log"]).read_text())
    page = shutil.move(out / "report.html", folder / "sent.html")
    shutil.rmtree(out)
    firefox.get(page.as_uri())
    wait_for(
        firefox, "document.querySelector('#rate .trace') && document.querySelector('#time .trace')"
    )
    return result


def element(firefox, selector):
    return firefox.find_element("css selector", selector)


def click(firefox, selector):
    found = element(firefox, selector)
    firefox.execute_script("arguments[0].scrollIntoView({block: 'center'})", found)
    found.click()


def time_axis(firefox, name):
    return firefox.execute_script(f"return document.getElementById('time').layout.{name}.range")


def assert_fits(firefox):
    wait_for(firefox, "document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture(scope="class")
def three(firefox, tmp_path_factory):
    folder = tmp_path_factory.mktemp("three")
    source = clips.encode(folder / SOURCE, PICTURE, codec="ffv1")
    encodes = [
        clips.encode(folder / name, source, "-s", size, q=q)
        for name, size, q in zip(NAMES, ("704x288", "352x144", "176x72"), (6, 8, 12), strict=True)
    ]
    return open_report(firefox, folder, source, *encodes)["renditions"]


def score_at(rendition, frame):
    return rendition["log"]["frames"][frame]["metrics"]["psnr_y"]


class TestThreeRenditions:
    def test_it_needs_no_other_file(self, firefox, three):
        assert firefox.execute_script("return performance.getEntriesByType('resource')") == []
        wait_for(firefox, "[...document.images].every(image => image.naturalWidth > 0)")
        assert len(texts(firefox, "img")) == 3 * 3 * 6
        assert_fits(firefox)

    def test_the_table_and_the_rungs(self, firefox, three):
        assert texts(firefox, "#renditions td:first-child") == NAMES
        for row, card, r in zip(
            texts(firefox, "tr.keep"), texts(firefox, ".rungs li"), three, strict=True
        ):
            assert f"{r['scores']['psnr_y']:.2f}" in row and f"{r['bitrate'] / 1000:.1f}" in row
            assert f"{r['scores']['psnr_y']:.2f}" in card and f"{r['height']}p" in card

    def test_names_stay_text(self, firefox, three):
        assert firefox.title == SOURCE
        assert texts(firefox, "h1") == [SOURCE]
        assert texts(firefox, "h3 .note") == texts(firefox, "#shown option")[2:] == NAMES
        for r in three:
            hover(firefox, "rate", r["bitrate"], r["scores"]["psnr_y"], r["name"])

    def test_hovering_gives_a_frames_score(self, firefox, three):
        for r in three:
            best = max(range(6, 20), key=lambda frame, r=r: score_at(r, frame))
            label = hover(firefox, "time", best / 10, score_at(r, best), r["name"])
            assert f"{score_at(r, best):.5g} at {best / 10:.3f} s" in label

    def test_the_black_leader_does_not_squash_the_axis(self, firefox, three):
        assert score_at(three[0], 0) == 60
        best = max(score_at(three[0], frame) for frame in range(4, 20))
        assert best < time_axis(firefox, "yaxis")[1] < best + 5 < 60

    def test_zooming(self, firefox, three):
        low, high = time_axis(firefox, "yaxis")
        actions = browser.mouse(firefox)
        start, middle, end = (
            browser.place_of(firefox, "time", t, (low + high) / 2) for t in (0.5, 0.7, 1)
        )
        actions.pointer_action.move_to_location(*start).pointer_down()
        actions.pointer_action.move_to_location(*middle).move_to_location(*end).pointer_up()
        actions.perform()
        wait_for(firefox, "document.getElementById('time').layout.xaxis.range[0] > 0.4")
        assert time_axis(firefox, "xaxis") == pytest.approx([0.5, 1], abs=0.02)
        click(firefox, "#time [data-title='Reset axes']")
        wait_for(firefox, "document.getElementById('time').layout.xaxis.range[0] < 0.1")

    def test_a_ring_leads_to_its_pictures(self, firefox, three):
        worst = min(range(20), key=lambda frame: score_at(three[1], frame))
        hover(firefox, "time", worst / 10, score_at(three[1], worst), f"at {worst / 10:.3f} s")
        actions = browser.mouse(firefox)
        actions.pointer_action.pause(0.5).click()  # not a double click with an earlier one
        actions.perform()
        wait_for(firefox, "location.hash === '#moment-1-0'")
        assert texts(firefox, ":target time") == [f"0:00:{worst / 10:06.3f}"]
        places = [
            element(firefox, f":target .whole .{kind}").rect
            for kind in ("source", "encode", "difference")
        ]
        assert places[0]["x"] < places[1]["x"] < places[2]["x"]
        assert len({place["y"] for place in places}) == 1

    def test_the_detail_and_the_source_in_the_encodes_place(self, firefox, three):
        encode, source = (element(firefox, f".detail .{kind} img") for kind in ("encode", "source"))
        own = encode.get_attribute("src")
        assert not encode.is_displayed()
        click(firefox, "#detail")
        assert encode.is_displayed() and not element(firefox, ".whole img").is_displayed()
        firefox.execute_script("arguments[0].scrollIntoView({block: 'center'})", encode)
        actions = browser.mouse(firefox)
        actions.pointer_action.move_to(encode).pointer_down()
        actions.perform()
        shown = "document.querySelector('.detail .encode img').src"
        wait_for(firefox, f"{shown} === '{source.get_attribute('src')}' && {shown} !== '{own}'")
        actions.clear_actions()
        wait_for(firefox, f"{shown} === '{own}'")
        click(firefox, "#detail")


def test_forty_renditions(firefox, tmp_path):
    source = clips.encode(tmp_path / "source.mkv", "testsrc2=s=160x120:r=10:d=0.5", codec="ffv1")
    outputs, encodes = [], []
    for codec in ("mpeg4", "mpeg2video"):
        for height in (120, 96, 72, 48):
            for q in (2, 4, 8, 16, 31):
                encodes.append(tmp_path / f"{codec}-{height}-{q}.mkv")
                outputs += [
                    "-s",
                    f"{height * 4 // 3}x{height}",
                    "-c:v",
                    codec,
                    "-q:v",
                    q,
                    encodes[-1],
                ]
    harness.ffmpeg("-i", source, *outputs)
    result = open_report(firefox, tmp_path, source, *encodes)
    rungs = len(result["rungs"])

    assert (
        len(texts(firefox, "#renditions tbody tr"))
        == len(texts(firefox, "#time .trace .js-line"))
        == 40
    )
    assert len(texts(firefox, "#rate .legendtext")) == 8 + 2  # with the hull and the rungs
    assert len(texts(firefox, "#rate .annotation")) == len(texts(firefox, "h3")) == rungs
    assert texts(firefox, "#time .legendtext")[rungs:] == ["the others"]
    assert_fits(firefox)

    click(firefox, "#shown [value=rungs]")
    wait_for(firefox, f"document.querySelectorAll('#time .trace .js-line').length === {rungs}")
    click(firefox, "#shown [value='17']")
    wait_for(firefox, "document.querySelectorAll('#time .legendtext').length === 2")

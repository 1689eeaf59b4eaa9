"""--bd-rate of two catalogues, on stored results whose rates are known exactly."""

import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from quality_ladder.catalogue.outcome import Entry

KEYS = {
    "vmaf": {"metric": "vmaf", "unit": "", "lower_is_better": False},
    "psnr_hvs": {"metric": "psnr_hvs", "unit": "dB", "lower_is_better": False},
    "psnr_hvs_y": {"metric": "psnr_hvs", "unit": "dB", "lower_is_better": False},
    "cambi": {"metric": "cambi", "unit": "", "lower_is_better": True},
}
ODD = "=1+$x$ <b>&"


def ladder(factor=1.0, frames=30, vmaf=(60, 70, 80)):
    """Bitrates are `factor` times the usual; 3 dB and 10 points of VMAF each double them."""
    renditions = [
        {
            "bitrate": 1000 * 2**step * factor,
            "frames": frames,
            "scores": {"vmaf": score, "psnr_hvs": 30 + 3 * step, "psnr_hvs_y": step, "cambi": 1},
        }
        for step, score in enumerate(vmaf)
    ]
    return {"version": 1, "key": "vmaf", "keys": KEYS, "renditions": renditions}


def store(name, ladders, failed=()):
    titles = []
    for title, content in ladders.items():
        folder = Entry(title, "").folder
        Path(name, folder).mkdir(parents=True)
        Path(name, folder, "ladder.json").write_text(json.dumps(content))
        status = "failed" if title in failed else "finished"
        titles.append({"name": title, "folder": folder, "status": status})
    Path(name, "catalogue.json").write_text(json.dumps({"version": 1, "titles": titles}))


def rows(outcome):
    return [line.split() for line in outcome.stdout.splitlines()]


def test_each_title_and_the_mean_for_each_metric(command):
    store("old", {"a": ladder(), ODD: ladder()})
    store("new", {ODD: ladder(1.1), "a": ladder(0.5, vmaf=(70, 80, 90))})
    outcome = command("--bd-rate", "old", "new/catalogue.json", "--out", "out")
    assert rows(outcome)[:6] == [
        ["title", "vmaf", "psnr_hvs"],
        ["a", "-75.00%", "-50.00%"],
        [*ODD.split(), "+10.00%", "+10.00%"],
        [],
        ["mean", "-32.50%", "-20.00%"],
        ["of", "titles", "2", "2"],
    ]
    stored = json.loads(Path("out/bd-rate.json").read_text())
    assert stored["mean"]["vmaf"] == {"percent": pytest.approx(-32.5), "titles": 2}
    rate = stored["titles"][0]["rates"]["vmaf"]
    assert rate == {"percent": pytest.approx(-75), "low": 70, "high": 80}
    table = list(csv.DictReader(Path("out/bd-rate.csv").read_text().splitlines()))
    assert [row["title"] for row in table] == ["a", f"'{ODD}"]
    assert float(table[0]["psnr_hvs"]) == pytest.approx(-50)
    texts = [element.text for element in ElementTree.parse("out/bd-rate.svg").iter()]
    assert {"a", ODD, "mean -32.50% of 2", "mean -20.00% of 2"} <= set(texts)


def test_what_cannot_be_compared_is_named_and_in_no_mean(command):
    names = ["a", "flat", "shorter", "failed", "lost"]
    store("old", dict.fromkeys([*names, "dropped"], ladder()))
    new = dict.fromkeys([*names, "added"], ladder(0.1))
    new |= {"a": ladder(0.9), "flat": ladder(0.7, vmaf=(60, 70, 70)), "shorter": ladder(0.1, 15)}
    store("new", new, failed=["failed"])
    Path("new/titles/lost/ladder.json").unlink()
    outcome = command("--bd-rate", "old", "new", status=1)
    assert ["mean", "-10.00%", "-20.00%"] in rows(outcome)
    assert ["of", "titles", "1", "2"] in rows(outcome)
    for reason in [
        "flat: vmaf: new/titles/flat: the curve is not monotonic",
        "shorter: vmaf, psnr_hvs: old/titles/shorter and new/titles/shorter cannot be compared",
        "failed: it is listed as failed in new",
        "lost: new/titles/lost has no readable ladder.json",
        "dropped: it is not in new",
        "added: it is not in old",
    ]:
        assert f"error: {reason}" in outcome.stderr
    with_hull = command("--bd-rate", "old", "new", "--hull", "--key", "vmaf", status=1)
    assert ["mean", "-20.00%"] in rows(with_hull)


def test_a_metric_that_one_title_lacks_is_named(command):
    store("old", {"a": ladder(), "b": ladder() | {"keys": {"vmaf": KEYS["vmaf"]}}})
    outcome = command("--bd-rate", "old", "old", status=1)
    assert "error: b: psnr_hvs: not scored in both" in outcome.stderr
    assert ["of", "titles", "2", "1"] in rows(outcome)


def test_refusals(command):
    store("old", {"a": ladder()})
    store("other", {"b": ladder()})
    assert "no title could be compared" in command("--bd-rate", "old", "other", status=1).stderr
    assert "no ssim scores" in command("--bd-rate", "old", "old", "--key=ssim", status=1).stderr
    assert "two catalogues, or two" in command("--bd-rate", "old", "old/titles/a", status=2).stderr
    single = ["old/titles/a"] * 2
    assert "only for two catalogues" in command("--bd-rate", *single, "--out=x", status=2).stderr
    for content, hint in [('{"version": 2}', "newer release"), ("[]", "not the result of")]:
        Path("other/catalogue.json").write_text(content)
        assert hint in command("--bd-rate", "old", "other", status=1).stderr
    Path("bd-rate.csv").write_text("mine")
    assert "would be replaced" in command("--bd-rate", "old", "old", "--out=.", status=1).stderr
    assert Path("bd-rate.csv").read_text() == "mine"

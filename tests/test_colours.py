"""Formats that are converted, and the remedies for colours that conflict."""

import re

import clips
import harness
import pytest
from clips import convert, score

CPU = harness.CPU
RGB = "testsrc2=s=64x48:d=0.08,format=gbrp,gblur=2"


def to_yuv(matrix: str, color_range: str = "tv", pix_fmt: str = "yuv444p") -> str:
    return f"scale=out_color_matrix={matrix}:out_range={color_range},format={pix_fmt}"


def remedy_of(run: clips.Run) -> str:
    assert run.result.returncode
    (remedy,) = set(re.findall(r"Add (\S+)", run.said))
    return remedy


def worst_plane(run: clips.Run) -> float:
    return min(value for frame in run.log["frames"] for value in frame["metrics"].values())


@pytest.mark.parametrize("rgb_side", ["dist_filters", "ref_filters"])
@pytest.mark.parametrize(
    "encoded",
    [
        to_yuv("bt709"),
        to_yuv("bt2020nc", "pc"),
        to_yuv("bt709", "tv", "yuv444p10"),
        "format=yuv444p",
        "format=yuvj444p",
    ],
)
def test_rgb_takes_the_other_inputs_colours(rgb_side, encoded):
    filters = {"dist_filters": encoded, "ref_filters": encoded, rgb_side: "null"}
    assert score(CPU, RGB, RGB, **filters).log["capped_frames"] == 2
    assert worst_plane(score(CPU, RGB, RGB, **filters)) >= 60


@pytest.mark.parametrize(
    "pix_fmt", ["rgb24", "bgra", "rgb48be", "gbrp10", "gbrpf32", "rgb565", "pal8"]
)
def test_rgb_scores_as_if_converted_by_hand(pix_fmt):
    source, encoded = f"{RGB},format={pix_fmt}", f"{to_yuv('bt709', 'tv', 'yuv420p')},noise=alls=9"
    run = score(CPU, RGB, source, dist_filters=encoded)
    (converted,) = re.findall(r"against (yuv444p\w*)", run.said)
    by_hand = score(
        CPU, RGB, source, dist_filters=encoded, ref_filters=to_yuv("bt709", "tv", converted)
    )
    assert run.scores == pytest.approx(by_hand.scores, abs=0.01)


def test_two_rgb_inputs_are_converted_as_ffmpeg_would():
    noisy, plain = f"{RGB},noise=alls=9,format=rgb24", "format=yuv444p"
    by_hand = score(CPU, noisy, RGB, dist_filters=plain, ref_filters=plain)
    assert score(CPU, noisy, RGB).log["frames"] == by_hand.log["frames"]


@pytest.mark.parametrize("tags", ["range=tv", "range=pc", "colorspace=ictcp"])
@pytest.mark.parametrize(
    ("packed", "planar"),
    [
        ("yuyv422", "yuv422p"),
        ("y210", "yuv422p10"),
        ("yuv420p10be", "yuv420p10"),
        ("vuyx", "yuv444p"),
    ],
)
def test_packed_samples_keep_their_values(packed, planar, tags):
    source = f"{RGB},format={packed}"
    run = score(
        CPU,
        source,
        source,
        "metrics=psnr+ssim",
        dist_filters=f"setparams={tags}",
        ref_filters=f"scale,format={planar},setparams={tags}",
    )
    assert worst_plane(run) == 1
    assert min(run.scores) >= 60


@pytest.mark.parametrize("pix_fmt", ["ya8", "gray16be", "grayf32", "monob"])
def test_other_grays(pix_fmt):
    source = f"{RGB},format={pix_fmt}"
    assert list(score(CPU, source, source).log["pooled_metrics"]) == ["psnr_y"]


def test_still_images():
    png = clips.new_path("png")
    harness.ffmpeg(*harness.lavfi(RGB), "-frames:v", 1, png)
    jpeg = convert(png, "jpg", "-q:v", 2)
    by_hand = score(CPU, jpeg, png, ref_filters="format=yuvj444p")
    assert score(CPU, jpeg, png).log["frames"] == by_hand.log["frames"]
    assert by_hand.scores[0] > 40


@pytest.mark.parametrize("options", ["", ":n_subsample=2"])
@pytest.mark.parametrize("pix_fmt", ["rgb24", "pal8", "uyvy422"])
def test_converted_frames_pass_through_unchanged(pix_fmt, options):
    def output(graph: str) -> str:
        inputs = [
            *harness.lavfi(f"{RGB},format={pix_fmt}"),
            *harness.lavfi(f"{RGB},format=yuv420p"),
        ]
        return harness.ffmpeg(*inputs, "-lavfi", graph, "-f", "framemd5", "-").stdout

    assert output(f"[0][1]quality=psnr{options}") == output("[0]null;[1]nullsink")


def test_converted_frames_carry_their_scores():
    run = score(CPU, f"{RGB},noise=alls=9", RGB)
    assert [frame["psnr_y"] for frame in harness.parse_metadata(run.result.stdout)] == run.scores


def test_rgb_converted_with_the_default_matrix():
    filters = {"dist_filters": to_yuv("bt709"), "ref_filters": "format=yuv444p"}
    assert worst_plane(score(CPU, RGB, RGB, "ignore_tags=1", **filters)) < 30
    remedy = remedy_of(score(CPU, RGB, RGB, check=False, **filters))
    filters["ref_filters"] = f"{remedy},format=yuv444p"
    assert worst_plane(score(CPU, RGB, RGB, **filters)) == 60


@pytest.mark.parametrize("pix_fmt", ["bgr0", "gbrp10"])
def test_rgb_on_a_device(gpu_backend, pix_fmt):
    source, encoded = f"{RGB},format={pix_fmt}", f"{to_yuv('bt709', 'tv', 'yuv420p')},noise=alls=9"
    refused = score(gpu_backend, RGB, source, dist_filters=encoded, check=False)
    refused.assert_refused("reference input", "before")
    run = score(gpu_backend, RGB, source, dist_filters=encoded, ref_filters=remedy_of(refused))
    assert run.log["frames"] == score(CPU, RGB, source, dist_filters=encoded).log["frames"]


def test_rgb_planes_that_a_decoder_calls_yuv(gpu_backend):
    planes = f"{RGB},mergeplanes=0x000102:yuv444p,setparams=colorspace=gbr"
    score(gpu_backend, planes, planes, check=False).assert_refused("tagged as RGB", "in software")
    assert score(gpu_backend, planes, planes, "ignore_tags=1").scores == [60, 60]


YCGCO = f"{to_yuv('bt709')},colorspace=iall=bt709:all=bt709:space=ycgco"
PQ = "setparams=color_trc=smpte2084:color_primaries=bt2020"


@pytest.mark.parametrize(
    ("dist", "ref"),
    [
        ("format=yuvj444p", "format=yuv444p"),
        ("format=yuvj444p", to_yuv("bt709")),
        ("format=yuv444p", "format=yuvj444p"),
        (to_yuv("bt709", "pc"), to_yuv("bt709")),
        (to_yuv("bt709", "pc", "yuv444p10"), to_yuv("bt2020nc", "tv", "yuv444p10")),
        (to_yuv("smpte170m"), to_yuv("bt709")),
        (to_yuv("bt709"), to_yuv("bt470bg")),
        (to_yuv("fcc"), to_yuv("smpte240m")),
        (YCGCO, to_yuv("bt709")),
        (to_yuv("bt2020nc", "pc"), YCGCO),
        ("format=yuvj444p,setparams=colorspace=bt470bg", YCGCO),
        (f"{YCGCO}:range=pc:format=yuv444p", to_yuv("bt709")),
        ("null", YCGCO),
        ("format=gray", "format=yuv444p"),
        ("format=gray10", "format=yuv444p10"),
        ("format=yuv444p", "format=gray"),
        ("format=yuv444p,extractplanes=y,setparams=range=tv", "format=gray"),
    ],
)
def test_following_the_remedy_for_range_and_matrix(dist, ref):
    remedy = remedy_of(score(CPU, RGB, RGB, dist_filters=dist, ref_filters=ref, check=False))
    run = score(CPU, RGB, RGB, dist_filters=f"{dist},{remedy}", ref_filters=ref)
    assert worst_plane(run) > 45


def test_following_the_remedy_for_transfer():
    sdr = f"{to_yuv('bt709', 'tv', 'yuv444p10')},setparams=color_trc=bt709:color_primaries=bt709"
    hdr = f"{sdr},scale=out_transfer=smpte2084:out_primaries=bt2020:out_color_matrix=bt2020nc"
    remedy = remedy_of(score(CPU, RGB, RGB, dist_filters=sdr, ref_filters=hdr, check=False))
    assert worst_plane(score(CPU, RGB, RGB, dist_filters=f"{sdr},{remedy}", ref_filters=hdr)) >= 60


@pytest.mark.parametrize("side", [0, 1], ids=["distorted", "reference"])
@pytest.mark.parametrize(
    "tag",
    ["colorspace=bt2020c", "colorspace=ycgco", "colorspace=ictcp", "range=pc", "color_trc=log100"],
)
def test_following_the_remedy_for_a_wrong_tag(tag, side):
    filters = [f"{to_yuv('bt2020nc')},{PQ}"] * 2
    filters[side] += f",setparams={tag}"
    refused = score(CPU, RGB, RGB, dist_filters=filters[0], ref_filters=filters[1], check=False)
    (remedy,) = re.findall(r"or (setparams=\S+)", refused.said)
    run = score(CPU, RGB, RGB, dist_filters=f"{filters[0]},{remedy}", ref_filters=filters[1])
    assert worst_plane(run) == 60


@pytest.mark.parametrize("matrix", ["bt2020c", "ictcp"])
def test_following_the_remedy_that_needs_zimg(matrix):
    transfer = "smpte2084" if matrix == "ictcp" else "bt2020-10"
    plain = f"{to_yuv('bt2020nc', 'tv', 'yuv444p10')},{PQ}:color_trc={transfer}"
    tagged = f"{plain},setparams=colorspace={matrix}"
    refused = score(CPU, RGB, RGB, dist_filters=plain, ref_filters=tagged, check=False)
    refused.assert_refused("libzimg")
    remedy = remedy_of(refused)
    assert remedy.startswith("zscale=")
    if " zscale " not in harness.ffmpeg("-filters").stdout:
        pytest.skip("zscale is not in this build")
    converted = f"{plain},zscale=matrix={matrix}"
    run = score(CPU, RGB, RGB, dist_filters=f"{plain},{remedy}", ref_filters=converted)
    assert worst_plane(run) >= 60

"""The resampler against libswscale, and what it does with depth and subsampling."""

import harness
import pytest

CPU = harness.CPU
TOLERANCE_DB = 0.05
SWSCALE = {"bicubic": "bicubic", "lanczos": "lanczos:param0=5", "bilinear": "bilinear"}
PATTERN = "testsrc2=s=480x272:r=1:d=2"


def swscale(scaler, size, source_siting, target_siting):
    flags = "accurate_rnd+full_chroma_int+" + SWSCALE[scaler]
    return (
        f"scale=s={size}:flags={flags}:in_chroma_loc={source_siting}:out_chroma_loc={target_siting}"
    )


def tagged(pix_fmt, siting):
    return f"format={pix_fmt},setparams=chroma_location={siting}"


def compare_scalers(
    dist, ref, scaler, size, small, formats=("yuv420p",) * 2, sitings=("left",) * 2
):
    """The scores of a reduced input with our scaler, and with libswscale in its place."""

    def prepare(side, to):
        scale = swscale("bicubic", to, "left", sitings[side])
        return f"trim=end_frame=2,{scale},{tagged(formats[side], sitings[side])}"

    reduced, reference = prepare(0, small), prepare(1, size)
    enlarged = f"{reduced},{swscale(scaler, size, *sitings)},{tagged(formats[1], sitings[1])}"
    options = f"metrics=psnr_hvs:scaler={scaler}"
    return [
        CPU.scores(dist, ref, options, dist_filters=filters, ref_filters=reference)
        for filters in (reduced, enlarged)
    ]


def assert_close(ours, theirs):
    assert len(ours) == 2
    for our_frame, their_frame in zip(ours, theirs, strict=True):
        assert our_frame == pytest.approx(their_frame, abs=TOLERANCE_DB)


@pytest.mark.parametrize("scaler", SWSCALE)
@pytest.mark.parametrize("small", ["240x136", "320x180", "120x68", "426x272", "478x270", "321x181"])
def test_pattern_scores_like_swscale(scaler, small):
    assert_close(*compare_scalers(PATTERN, PATTERN, scaler, "480x272", small))


@pytest.mark.parametrize("scaler", ["bicubic", "lanczos"])
def test_step_is_rounded_like_swscale(scaler):
    """An exact step of 2/3 would score this 0.1 to 0.2 dB higher."""
    source = "testsrc2=s=1920x1080:r=1:d=2"
    assert_close(*compare_scalers(source, source, scaler, "1920x1080", "1280x720"))


@pytest.mark.parametrize("scaler", ["bicubic", "lanczos"])
@pytest.mark.parametrize(
    ("clip", "size", "small", "formats"),
    [
        ("flower", "960x540", "640x360", ("yuv420p", "yuv420p")),
        ("flower", "960x540", "480x270", ("yuv420p", "yuv420p")),
        ("flower", "960x540", "256x144", ("yuv420p", "yuv420p")),
        ("cockatoo", "1280x720", "854x480", ("yuv420p", "yuv444p")),
        ("hdr10", "1920x1080", "1280x720", ("yuv420p10", "yuv420p10")),
    ],
)
def test_encodes_score_like_swscale(shared, scaler, clip, size, small, formats):
    dist, ref = (shared / "parity" / f"{clip}.{side}.mp4" for side in ("dist", "ref"))
    assert_close(*compare_scalers(dist, ref, scaler, size, small, formats))


@pytest.mark.parametrize(
    "sitings",
    [
        ("center", "center"),
        ("topleft", "topleft"),
        ("left", "topleft"),
        ("bottom", "left"),
        ("unknown",) * 2,
    ],
    ids="-".join,
)
def test_chroma_siting(sitings):
    assert_close(
        *compare_scalers(PATTERN, PATTERN, "bicubic", "480x272", "240x136", sitings=sitings)
    )


@pytest.mark.parametrize("scaler", ["bicubic", "lanczos"])
@pytest.mark.parametrize(
    ("small", "formats"),
    [
        ("320x180", ("yuv420p", "yuv422p10")),
        ("320x180", ("nv12", "yuv444p12")),
        ("320x180", ("yuv444p", "yuv420p")),
        ("320x180", ("p010", "yuv420p16")),
    ],
)
def test_mixed_formats_score_like_swscale(scaler, small, formats):
    assert_close(*compare_scalers(PATTERN, PATTERN, scaler, "480x272", small, formats))


@pytest.mark.parametrize(
    "formats", [("yuv420p", "yuv422p10"), ("yuv444p", "yuv420p")], ids="-".join
)
def test_chroma_alone_is_resampled(formats):
    source = "testsrc=s=480x272:r=1:d=2,format=yuv444p,noise=alls=20"
    ours, theirs = compare_scalers(
        source + ",noise=alls=9:all_seed=1", source, "bicubic", "480x272", "480x272", formats
    )
    assert_close(ours, theirs)
    assert ours[0]["psnr_hvs_y"] == theirs[0]["psnr_hvs_y"]


@pytest.mark.parametrize("sitings", [("unknown", "left"), ("topleft", "unknown")], ids="-".join)
def test_one_untagged_input_scores_like_plain_scale(sitings):
    reduced, reference = (
        f"scale=240:136,{tagged('yuv420p', sitings[0])}",
        tagged("yuv420p", sitings[1]),
    )
    enlarged = f"{reduced},scale=480:272:flags=bicubic+accurate_rnd+full_chroma_int"
    ours, theirs = (
        CPU.scores(
            PATTERN, PATTERN, "metrics=psnr_hvs", dist_filters=filters, ref_filters=reference
        )
        for filters in (reduced, enlarged)
    )
    assert_close(ours, theirs)


@pytest.mark.parametrize("deeper", ["dist_filters", "ref_filters"])
@pytest.mark.parametrize(
    ("color_range", "luma", "chroma"),
    [("tv", "4*V", "4*V"), ("pc", "round(V*1023/255)", "max(round((V-128)*1023/255)+512,0)")],
)
def test_every_level_deepens_as_specified(deeper, color_range, luma, chroma):
    def ramp(pix_fmt, y, c):
        y, c = y.replace("V", "X"), c.replace("V", "X")
        levels = f"geq=i=n:lum='{y}':cb='{c}':cr='{c}'"
        return f"scale=out_range={color_range},format={pix_fmt},{levels}"

    filters = dict.fromkeys(["dist_filters", "ref_filters"], ramp("yuv444p", "V", "V"))
    filters[deeper] = ramp("yuv444p10", luma, chroma)
    blank = "color=s=256x16:r=1:d=1"
    (scores,) = CPU.scores(blank, blank, "metrics=psnr_hvs+psnr", **filters)
    (equal,) = CPU.scores(
        blank, blank, "metrics=psnr_hvs+psnr", **dict.fromkeys(filters, filters[deeper])
    )
    assert scores == equal
    assert scores["psnr_y"] == 72

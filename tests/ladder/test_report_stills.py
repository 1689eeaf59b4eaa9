"""The pictures in report.html are those of the frames that scored worst."""

import base64
import io
import re
from dataclasses import dataclass

import harness
import ladder_clips as clips
import pytest
from PIL import Image, ImageStat

from quality_ladder import frames, tools

RATE = 5
PSNR = ("--metrics", "psnr")
# 30 s. The top half shows the frame's number as 8 bars, and the rest is a moving pattern.
BARS = "if(lt(Y,32),if(bitand(N,pow(2,floor(X/16))),200,40),128+60*sin(X/5+N)*cos(Y/4+N*N))"
NUMBERED = f"nullsrc=s=128x64:r={RATE}:d=30,format=yuv420p,geq=lum='{BARS}':cb=128:cr=128"
WORST = [104, 8, 142]  # worst first: far from a key frame, near the start, near the end
# A spot at the bottom right, smaller in each of those frames.
SPOTS = ",".join(
    f"drawbox=96:48:{32 - 6 * rank}:16:white:fill:enable='eq(n,{number})'"
    for rank, number in enumerate(WORST)
)
GOP = ("-g", 40, "-bf", 2, "-sc_threshold", 10**9)


@dataclass
class Moment:
    time: str
    captions: list[str]
    pictures: list[Image.Image]  # source, encode and difference; then those of the detail


def moments_in(out):
    page = (out / "report.html").read_text()
    return [
        Moment(
            re.search(r"<time>(.*)</time>", article)[1],
            re.findall(r"<figcaption>(.*)</figcaption>", article),
            [
                Image.open(io.BytesIO(base64.b64decode(data)))
                for data in re.findall(r'src="data:image/jpeg;base64,(.*?)"', article)
            ],
        )
        for article in re.findall(r"<article .*?</article>", page, re.S)
    ]


def mean(picture, box):
    return ImageStat.Stat(picture.crop(box)).mean


def number_shown(picture):
    return sum(2**bit for bit in range(8) if picture.getpixel((16 * bit + 8, 16))[1] > 128)


def assert_worst_moments(run, encode_numbers=WORST):
    found = moments_in(run.out)
    assert [moment.time for moment in found] == [f"0:00:{n / RATE:06.3f}" for n in WORST]
    for moment, number, own in zip(found, WORST, encode_numbers, strict=True):
        source, encode, difference = moment.pictures
        assert number_shown(source) == number_shown(encode) == number
        assert moment.captions[:2] == [f"Source, frame {number}", f"Encode, frame {own}"]
        assert mean(difference, (98, 50, 114, 62))[0] > 240
        assert mean(difference, (0, 0, 88, 64))[0] < 60


@pytest.fixture(scope="module")
def numbered(media):
    return clips.encode(media / "numbered.y4m", NUMBERED, codec="wrapped_avframe")


@pytest.fixture(scope="module")
def spotted(media, numbered):
    return clips.encode(media / "spotted.mp4", numbered, "-vf", SPOTS, *GOP, q=2)


@pytest.fixture
def decodings(monkeypatch):
    """For each run of ffmpeg that gets pictures: the input, and whether it seeks."""
    runs, real = [], tools.Tools.ffmpeg

    def recording(self, *args, **kwargs):
        if args[-1].endswith("pictures.y4m"):
            runs.append((args[args.index("-i") + 1].rsplit("/")[-1], "-ss" in args))
        return real(self, *args, **kwargs)

    monkeypatch.setattr(tools.Tools, "ffmpeg", recording)
    return runs


@pytest.mark.parametrize(
    ("name", "args", "seeks"),
    [
        ("plain.mp4", [], True),
        ("late.mkv", ["-output_ts_offset", 100], True),
        ("plain.ts", [], True),
        ("plain.avi", [], False),
    ],
)
def test_containers(ladder, decodings, numbered, spotted, tmp_path, name, args, seeks):
    encode = clips.remux(tmp_path / name, "-i", spotted, *args, "-bsf:v", "dump_extra")
    assert_worst_moments(ladder(numbered, encode, *PSNR))
    assert ((name, True) in decodings) == seeks
    assert decodings.count((name, False)) == 1  # for the first moment: none had to fall back


@pytest.mark.parametrize("name", ["sound.ts", "sound.mkv"])
def test_sound_that_starts_a_whole_number_of_frames_earlier(
    ladder, numbered, spotted, tmp_path, name
):
    inputs = ["-itsoffset", 2, "-i", spotted, *harness.lavfi("sine=d=3:r=48000")]
    harness.ffmpeg(*inputs, "-c:v", "copy", "-bsf:v", "dump_extra", "-c:a", "mp2", tmp_path / name)
    assert_worst_moments(ladder(numbered, name, *PSNR))


def test_joined_transport_streams(ladder, numbered, tmp_path):
    parts = [
        clips.encode(
            tmp_path / "part.ts", numbered, "-vf", f"{SPOTS},trim={span},setpts=PTS-STARTPTS", q=2
        ).read_bytes()
        for span in ("end=15", "start=15")
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    assert_worst_moments(ladder(numbered, "joined.ts", *PSNR))


@pytest.mark.parametrize(
    ("sizes", "turn", "degrees"),
    [
        (("128:64", "96:48"), "null", 0),
        (("128:64", "96:48"), "transpose=cclock", 90),
        (("96:48", "128:64"), "transpose=cclock", 90),
    ],
)
def test_a_size_that_changes_on_the_way(ladder, numbered, tmp_path, sizes, turn, degrees):
    """The clock starts again, so one run of ffmpeg counts its way through both sizes."""
    chains = [
        f"{SPOTS},trim={span},setpts=PTS-STARTPTS,scale={size},{turn}"
        for span, size in zip(("end=15", "start=15"), sizes, strict=True)
    ]
    parts = [
        clips.encode(tmp_path / "part.ts", numbered, "-vf", chain, q=2).read_bytes()
        for chain in chains
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    assert_worst_moments(ladder(numbered, "joined.ts", "--rotate", degrees, *PSNR))


def test_an_encode_with_other_frames_and_another_size(ladder, numbered, tmp_path):
    chain = f"{SPOTS},framestep=2,scale=96:48"
    encode = clips.encode(tmp_path / "half.mp4", numbered, "-vf", chain, *GOP, q=2)
    assert_worst_moments(ladder(numbered, encode, *PSNR), [n // 2 for n in WORST])


def test_an_encode_that_starts_late(ladder, numbered, tmp_path):
    chain = f"{SPOTS},trim=start_frame=3,setpts=PTS-STARTPTS"
    encode = clips.encode(tmp_path / "late.mp4", numbered, "-vf", chain, *GOP, q=2)
    assert_worst_moments(ladder(numbered, encode, *PSNR), [n - 3 for n in WORST])


def test_a_rotated_encode(ladder, numbered, tmp_path):
    turned = clips.encode(tmp_path / "turned.mp4", numbered, "-vf", f"{SPOTS},transpose=clock", q=2)
    encode = clips.remux(tmp_path / "tagged.mp4", "-display_rotation", 90, "-i", turned)
    assert_worst_moments(ladder(numbered, encode, *PSNR))


def test_an_encode_with_bars(ladder, numbered, tmp_path):
    encode = clips.encode(tmp_path / "bars.mp4", numbered, "-vf", f"{SPOTS},pad=128:96:0:16", q=2)
    assert_worst_moments(ladder(numbered, encode, *PSNR))


def test_a_variant_of_a_package(ladder, decodings, numbered, spotted, tmp_path):
    """The first variant is a plain gray, for more bits."""
    gray = f"color=gray:s=128x64:r={RATE}:d=30,noise=alls=30:allf=t"
    other = clips.encode(tmp_path / "other.mp4", gray, "-g", 40, q=2)
    inputs = ["-i", other, "-i", spotted, "-map", 0, "-map", 1, "-bsf:v", "dump_extra"]
    clips.remux("v%v.m3u8", *inputs, "-hls_list_size", 0, "-var_stream_map", "v:0 v:1")
    entries = [f"#EXT-X-STREAM-INF:BANDWIDTH=1000\nv{n}.m3u8\n" for n in (0, 1)]
    (tmp_path / "master.m3u8").write_text("".join(["#EXTM3U\n", *entries]))
    run = ladder(numbered, "master.m3u8", *PSNR, "--filter-option", "sync=index")
    assert run.json["rungs"] == ["master.m3u8#1"]
    assert_worst_moments(run)
    assert decodings.count(("master.m3u8", False)) == 1


def test_a_variant_of_dash(ladder, numbered, spotted, tmp_path):
    if not harness.ffmpeg("-h", "demuxer=dash").stdout.startswith("Demuxer"):
        pytest.skip("this build has no DASH demuxer")
    gray = f"color=gray:s=128x64:r={RATE}:d=30,noise=alls=30:allf=t"
    other = clips.encode(tmp_path / "other.mp4", gray, "-g", 40, q=2)
    clips.remux(tmp_path / "package.mpd", "-i", other, "-i", spotted, "-map", 0, "-map", 1)
    run = ladder(numbered, "package.mpd", *PSNR, "--filter-option", "sync=index")
    assert run.json["rungs"] == ["package.mpd#1"]
    assert_worst_moments(run)


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [("source.yuv", "rawvideo", ["--size", "128x64"]), ("%03d.png", "png", [])],
)
def test_sources_without_timestamps(ladder, numbered, spotted, name, codec, options):
    clips.encode(name, numbered, codec=codec)
    assert_worst_moments(ladder(name, *options, "--rate", RATE, spotted, *PSNR))


@pytest.mark.parametrize("deinterlacer", ["yadif=1", "bwdif=0"])
def test_a_deinterlaced_source(ladder, decodings, tmp_path, deinterlacer):
    fields = "testsrc2=s=128x64:r=50:d=6,scale=128:32,weave,setsar=1,setparams=field_mode=tff"
    source = clips.encode(tmp_path / "fields.mkv", fields, codec="ffv1")
    spot = "drawbox=96:48:32:16:white:fill:enable='between(t,5.19,5.21)'"
    chain = f"{deinterlacer},{spot}"
    encode = clips.encode(tmp_path / "frames.mkv", source, "-vf", chain, codec="ffv1")
    worst = moments_in(ladder(source, encode, *PSNR).out)[0]
    assert worst.time == "0:00:05.200"
    assert ("fields.mkv", True) in decodings
    assert mean(worst.pictures[2], (96, 48, 128, 64))[0] > 200
    assert worst.pictures[2].crop((0, 0, 88, 64)).getextrema() == (0, 0)


def test_a_source_whose_telecine_is_removed(ladder, tmp_path):
    film = "testsrc2=s=128x64:r=24000/1001:d=6"
    pulldown = ["-vf", "telecine,setparams=field_mode=tff"]
    source = clips.encode(tmp_path / "video.mkv", film, *pulldown, codec="ffv1")
    spot = "drawbox=96:48:32:16:white:fill:enable='eq(n,122)'"
    encode = clips.encode(tmp_path / "film.mkv", film, "-vf", spot, codec="ffv1")
    run = ladder(source, encode, *PSNR)
    assert "decimate" in run.renditions[0]["source_filter"]
    worst = moments_in(run.out)[0]
    assert worst.captions[1] == "Encode, frame 122"
    assert mean(worst.pictures[2], (96, 48, 128, 64))[0] > 200
    assert worst.pictures[2].crop((0, 0, 88, 64)).getextrema() == (0, 0)


def test_a_seek_that_finds_nothing_falls_back_to_counting(ladder, numbered, spotted, monkeypatch):
    monkeypatch.setattr(frames, "_TOLERANCE", -1)
    assert_worst_moments(ladder(numbered, spotted, *PSNR))


def colour(matrix, tagged=True, full=False, layout="yuv420p"):
    chain = f"scale=out_color_matrix={matrix}:out_range={'pc' if full else 'tv'},format={layout}"
    return chain if tagged else f"{chain},setparams=colorspace=unknown"


@pytest.mark.parametrize(
    ("source", "encode"),
    [
        (colour("bt709", layout="yuv422p10le"), colour("bt709", tagged=False)),
        (colour("bt709", tagged=False), colour("bt709")),
        (colour("bt709", full=True), colour("bt601")),
        ("format=bgr0", colour("bt601", tagged=False)),
    ],
    ids=["untagged encode", "untagged source", "converted", "RGB"],
)
def test_colours(ladder, tmp_path, source, encode):
    green = "color=0x30c050:s=66x50:d=0.04,format=rgb24,drawbox=0:0:16:16:white:fill"
    files = [
        clips.encode(tmp_path / f"{name}.mkv", green, "-vf", chain, codec="ffv1")
        for name, chain in (("source", source), ("encode", encode))
    ]
    (moment,) = moments_in(ladder(*files, *PSNR, "--convert").out)
    for picture in moment.pictures[:2]:
        assert mean(picture, (32, 32, 64, 48)) == pytest.approx([0x30, 0xC0, 0x50], abs=5)
    assert mean(moment.pictures[2], (32, 32, 64, 48))[0] < 20


def test_the_detail_is_the_worst_part_at_full_size(ladder, tmp_path):
    source = clips.encode(tmp_path / "source.mkv", "testsrc2=s=1281x721:d=0.04", codec="ffv1")
    spot = "drawbox=1000:600:40:40:0x808080:fill"
    encode = clips.encode(tmp_path / "encode.mkv", source, "-vf", spot, codec="ffv1")
    (moment,) = moments_in(ladder(source, encode, *PSNR).out)
    left, top = map(int, re.search(r"x (\d+), y (\d+)", moment.captions[3]).groups())
    assert max(moment.pictures[0].size) <= 640
    box = (1004 - left, 604 - top, 1036 - left, 636 - top)
    assert mean(moment.pictures[4], box) == pytest.approx([128] * 3, abs=3)
    assert mean(moment.pictures[3], box) != pytest.approx([128] * 3, abs=30)


def test_the_scores_survive_pictures_that_cannot_be_had(ladder, source, good, monkeypatch):
    monkeypatch.setattr(frames.Space, "filters", lambda *_: "no_such_filter")
    run = ladder(source, good, *PSNR)
    assert "report.html lacks the pictures" in run.stderr
    assert "no_such_filter" in (run.out / "report.html").read_text()
    assert run.json["rungs"] == [str(good)]

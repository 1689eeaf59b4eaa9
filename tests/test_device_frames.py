"""Hardware frames hold the same pictures as software ones, or the run fails."""

import random
import re
import shutil
from pathlib import Path

import clips
import harness
import pytest
from clips import score

CPU = harness.CPU
SOURCE = "testsrc2=s=96x64:d=0.04,format=yuv444p,noise=alls=60"
# An H.264 message that asks for grain in the luma of the next picture.
GRAIN_SEI = bytes.fromhex("00000001 06 13 0a 01200200ff03c04020a0 80")


def assert_same_crop(backend: harness.Backend, pix_fmt: str, crops: str) -> None:
    source, log = harness.lavfi(f"{SOURCE},format={pix_fmt}"), clips.new_path("json")
    graph = (
        f"[0]{crops},hwupload[d];[1]hwupload,{crops}[r];[d][r]{backend.filter}=psnr:log_path={log}"
    )
    result = backend.ffmpeg(*source, *source, "-lavfi", graph, "-f", "null", "-")
    assert set(clips.Run(result, log).log["frames"][0]["metrics"].values()) == {60}, crops


@pytest.mark.parametrize(
    ("pix_fmt", "crops"),
    [
        ("yuv444p", "crop=81:47:3:9"),
        ("nv12", "crop=81:47:3:9"),
        ("yuv420p", "crop=80:48:2:6,crop=60:30:4:2"),
        ("yuv444p", "crop=80:48:1:1,crop=iw-7:ih/2"),
        ("yuv420p", "crop=80:48:0:0,crop=40:20:999:999"),
        ("yuv444p", "crop=iw-2*hsub:ih-2*vsub"),
    ],
)
def test_crop(gpu_backend, pix_fmt, crops):
    assert_same_crop(gpu_backend, pix_fmt, crops)


@pytest.mark.parametrize("gpu_backend", ["cuda", "cuda-emulated"], indirect=True)
def test_random_crops(gpu_backend):
    rng = random.Random(11)
    for _ in range(8):
        crops = [
            "crop=iw-{}:ih-{}:{}:{}".format(*(rng.randint(0, 9) for _ in range(4)))
            for _ in range(rng.randint(1, 3))
        ]
        assert_same_crop(gpu_backend, rng.choice(["nv12", "yuv444p"]), ",".join(crops))


def test_crop_after_the_containers(gpu_backend):
    """ffmpeg applies a container's crop with a crop filter of this form."""
    assert_same_crop(gpu_backend, "yuv444p", "crop=w=iw-3-4:h=ih-1-8:x=3:y=1,crop=iw/2:ih/2")


@pytest.mark.parametrize("gpu_backend", ["cuda"], indirect=True)
@pytest.mark.parametrize("size", ["321x180", "320x181"])
def test_odd_size_on_nvdec(gpu_backend, size):
    """Decoders of MPEG-4 may round differently, but far less than a row of padding would show."""
    stream = clips.new_path("mkv")
    source = harness.lavfi(f"testsrc2=s=320x180:d=0.04,scale=s={size}")
    harness.ffmpeg(*source, "-c:v", "mpeg4", stream)
    run = score(gpu_backend, [*gpu_backend.decode_args, "-i", stream], stream)
    assert min(run.log["frames"][0]["metrics"].values()) > 50


@pytest.mark.parametrize("side", ["dist_filters", "ref_filters"])
def test_frames_marked_as_lacking_their_grain(backend, side):
    marked = {side: "metadata=add:key=film_grain:value=skipped"}
    run = score(backend, *clips.pair(2), "ignore_tags=1", check=False, **marked)
    run.assert_refused("film grain", "in software", "-export_side_data film_grain")


def grainy_stream() -> Path:
    if not shutil.which("x264"):
        pytest.skip("x264 is not installed")
    source, stream = clips.new_path("y4m"), clips.new_path("h264")
    harness.ffmpeg(*harness.lavfi("testsrc2=s=256x144:d=0.2"), source)
    harness.run(["x264", "--quiet", "-o", stream, source])
    slices = rb"(?=\x00?\x00\x00\x01[\x01\x41\x65])"
    stream.write_bytes(re.sub(rb"(?<!\x00)" + slices, GRAIN_SEI, stream.read_bytes()))
    return stream


def test_grain_is_scored_unless_it_is_exported():
    stream = grainy_stream()
    plain = ["-export_side_data", "film_grain", "-i", stream]
    assert max(score(CPU, stream, plain).scores) < 50
    assert score(CPU, plain, plain).scores == [60] * 5


@pytest.mark.parametrize("gpu_backend", ["cuda", "vulkan"], indirect=True)
def test_grain_on_a_hardware_decoder(gpu_backend):
    stream = grainy_stream()
    plain = ["-export_side_data", "film_grain", "-i", stream]
    decoding = [*gpu_backend.decode_args, "-i", stream]
    probe = ["-vf", "hwdownload,format=nv12", "-f", "null", "-"]
    if gpu_backend.ffmpeg(*decoding, *probe, check=False).returncode:
        pytest.skip("the device cannot decode H.264")

    score(gpu_backend, decoding, plain, check=False).assert_refused("film grain")
    assert score(gpu_backend, stream, plain).scores == score(CPU, stream, plain).scores
    assert score(gpu_backend, [*gpu_backend.decode_args, *plain], plain).scores == [60] * 5

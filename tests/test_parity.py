"""Real clips against libvmaf's scores, on every frame."""

import pytest
import score_checks


# test_vulkan.py does this for Vulkan, under the validation layer.
@pytest.mark.parametrize("backend", ["cpu", "cuda", "cuda-emulated"], indirect=True)
@pytest.mark.parametrize("clip", score_checks.CLIPS)
def test_decoded_in_software(backend, clip):
    score_checks.uploaded_clip(backend, clip)


@pytest.mark.parametrize("backend", ["cuda", "vulkan"], indirect=True)
@pytest.mark.parametrize("clip", score_checks.DECODABLE_CLIPS)
def test_decoded_on_the_device(backend, clip):
    score_checks.decoded_clip(backend, clip)

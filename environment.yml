# The toolchain that ./run installs. Tools whose verdict or output changes between releases are pinned.
name: ffmpeg-quality
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Building
  - ccache
  - clang=22
  - make
  - meson>=1.1
  - nasm
  - ninja
  - patchelf
  - pkg-config
  - python=3.12
  - shaderc
  # FFmpeg's libraries
  - dav1d-dev=1.5
  - ffnvcodec-headers=13.0
  - libvulkan-headers
  - libvulkan-loader
  - libxml2-devel
  - x264
  - x265
  - zlib
  # The ladder command
  - jinja2
  - matplotlib-base
  - pillow
  - plotly
  - prettytable
  - scipy
  - tqdm
  # Its catalogues
  - cryptography
  - distributed
  # Tests
  - compiler-rt=22
  - mesa-lavapipe>=26.2
  - pytest
  - spirv-tools
  - vulkan-validation-layers
  # The browser that tests the reports, and the libraries that it expects of the system
  - alsa-lib
  - firefox
  - geckodriver
  - gtk3
  - selenium
  # Checks
  - clang-tools=22
  - cuda-nvcc-impl=13
  - mypy=1
  - ruff=0.16
  - shellcheck=0.11

# What ./run dist needs beside environment.yml: a linker, the GPUs' headers, and each target's C library.
name: ffmpeg-quality-dist
channels:
  - conda-forge
  - nodefaults
dependencies:
  - lld=22
  - llvm-tools=22
  - ffnvcodec-headers=13.0
  - libvulkan-headers
  - libvulkan-loader # only its pkg-config file
  # linux-x86_64
  - sysroot_linux-64=2.28
  - libgcc-devel_linux-64
  # linux-aarch64
  - sysroot_linux-aarch64=2.28
  - libgcc-devel_linux-aarch64
  # windows-x86_64. tools/fetch-source has the same version of mingw-w64, for its licence.
  - mingw-w64-ucrt-x86_64-crt-git=12.0.0
  - mingw-w64-ucrt-x86_64-headers-git=12.0.0
  - mingw-w64-ucrt-x86_64-winpthreads-git=12.0.0 # only its headers, which time.h includes
  - libgcc-devel_win-64

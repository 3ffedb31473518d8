# The toolchain that ./dev makes. Any change to this file makes a new one.
name: cubex
channels: [conda-forge]
dependencies:
  - gxx 15.*  # CUDA 13.0 accepts nothing newer
  - meson >=1.12
  - ninja
  - pkg-config
  - libboost-headers 1.91.*
  - catch2 3.*
  - benchmark 1.9.*
  - spirv-tools 2026.*
  - spirv-headers
  - glslang  # only for the GLSL peers of the benchmarks
  - libvulkan-headers 1.4.*
  - libvulkan-loader 1.4.*
  - vulkan-validation-layers 1.4.*
  - vulkan-memory-allocator
  - mesa-lavapipe 26.*
  - dlpack
  - zstd
  - clang-tools 22.*
  - clang-22  # holds the built-in headers of clang-tidy
  - cuda-version 13.0.*
  - cuda-nvcc-impl  # unlike cuda-nvcc, it leaves CXXFLAGS alone
  - cuda-nvrtc-dev
  - cuda-driver-dev
  - shellcheck
  - ruff
  - mypy
  # For the examples, and the tests of the CMake package.
  - nlohmann_json
  - pcre2
  - libpng
  - zlib  # which the pkg-config file of libpng asks for
  - mpich
  - nccl
  - nanobind
  - numpy
  - cmake
  # For the tests of Python modules.
  - pytorch-cpu
  - meson-python
  - pip
  # For the manual.
  - doxygen
  - sphinx
  - myst-parser
  - furo

name: cudaintensity
channels:
  - conda-forge
dependencies:
  - libitk-devel=5.4.7
  - vtk-base
  # VTK's CMake package refuses to load without these two.
  - vtk-io-ffmpeg
  - liblzma-devel
  - cairo
  - gtest
  - benchmark
  - cli11
  - nlohmann_json
  - libjpeg-turbo
  - libpng
  - libtiff
  - openjpeg
  - expat
  - zlib-ng
  - ccache
  - doxygen

name: cudaintensity
channels:
  - conda-forge
dependencies:
  - libitk-devel=5.4.7
  - vtk-base
  - cairo
  - gtest
  - benchmark
  - cli11
  - nlohmann_json
  - ccache
  - doxygen

name: cudaintensity-lint
channels:
  - conda-forge
dependencies:
  # From 21 on, clang-tidy skips system headers, which is several times faster on ITK's.
  - clang-tools=22
  - clang-22

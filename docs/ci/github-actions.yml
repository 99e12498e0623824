# .github/workflows/compile-time.yml
name: Compile time

on:
  pull_request:
  # With these two lines, each commit of main leaves a baseline, and most pull requests build only once.
  # push:
  #   branches: [main]

permissions:
  contents: read
  pull-requests: write

jobs:
  compile-time:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/ccprof@main # wherever your copy of ccprof is
        with:
          build: make -j4 CC=clang CXX=clang++ # or: cargo build --release

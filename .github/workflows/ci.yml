name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    # clang-format's output changes between releases; this image fixes it at 14.
    container:
      image: debian:12
      # The grading sandbox creates namespaces, which Docker forbids by default.
      options: --privileged
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

# Judges the exercises at every push. It is red until all of them pass.
name: check
on: [push, workflow_dispatch]
permissions:
  contents: read
concurrency:
  group: ${{ github.ref }}
  cancel-in-progress: true
jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: .cuda
          key: nvcc-${{ hashFiles('bootstrap') }}
      - name: Build warpschool
        run: bash bootstrap
      - name: Judge the exercises
        run: ./warpschool check @EXERCISES@

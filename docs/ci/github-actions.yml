# .github/workflows/compile-time.yml
# Set the repository variable CCPROF_GIT_URL to a clone of ccprof, and put your build in BUILD.
name: Compile time

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read
  pull-requests: write

env:
  BUILD: make -j4 CC=clang CXX=clang++ # or: cargo build --release

jobs:
  compile-time:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2

      - name: Install ccprof
        env:
          URL: ${{ vars.CCPROF_GIT_URL }}
        run: |
          git clone --depth 1 "$URL" "$RUNNER_TEMP/ccprof"
          cd "$RUNNER_TEMP/ccprof"
          scripts/install-deps
          autoreconf -i
          ./configure
          sudo make -j4 install

      - name: Record a clean build
        run: ccprof record -o "$RUNNER_TEMP/new" -- sh -c "$BUILD"

      - name: Make the baseline
        if: github.event_name == 'push'
        run: ccprof report "$RUNNER_TEMP/new" --section baseline -o baseline.json.gz

      - name: Keep the baseline
        if: github.event_name == 'push'
        uses: actions/cache/save@v4
        with:
          path: baseline.json.gz
          key: ccprof-${{ github.sha }}

      # A pull request is built as merged into its target, which may have moved since it was opened.
      - name: Find the base
        id: base
        if: github.event_name == 'pull_request'
        run: echo "sha=$(git rev-parse HEAD^1)" >>"$GITHUB_OUTPUT"

      - name: Fetch the baseline
        id: baseline
        if: github.event_name == 'pull_request'
        uses: actions/cache/restore@v4
        with:
          path: baseline.json.gz
          key: ccprof-${{ steps.base.outputs.sha }}

      - name: Say that there is no baseline
        if: github.event_name == 'pull_request' && steps.baseline.outputs.cache-matched-key == ''
        run: echo "::warning::Compile time was not compared, since the base commit has left no baseline."

      - name: Compare
        if: steps.baseline.outputs.cache-matched-key != ''
        run: |
          ccprof diff baseline.json.gz "$RUNNER_TEMP/new" --format github
          ccprof diff baseline.json.gz "$RUNNER_TEMP/new" --fail-over 5 -o comment.md

      - name: Show the result
        if: ${{ !cancelled() && hashFiles('comment.md') != '' }}
        run: cat comment.md >>"$GITHUB_STEP_SUMMARY"

      # A pull request from a fork may not comment, and has the summary alone.
      - name: Comment on a regression
        if: ${{ failure() && hashFiles('comment.md') != '' && !github.event.pull_request.head.repo.fork }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --body-file comment.md

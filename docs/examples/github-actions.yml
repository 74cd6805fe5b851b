# .github/workflows/trace.yml
name: Trace
on: pull_request
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-latest
    env:
      # The event's base.sha can be stale, and with it the policy.
      RANGE: origin/${{ github.base_ref }}..${{ github.event.pull_request.head.sha }}
      SOURCE: ${{ github.event.pull_request.head.repo.clone_url }}
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      - name: Install Trace
        # Pin a release: give its tag to --branch.
        run: |
          git clone --depth 1 --branch main https://github.com/trace/trace "$RUNNER_TEMP/trace"
          make -C "$RUNNER_TEMP/trace" install PREFIX="$RUNNER_TEMP/trace"
          echo "$RUNNER_TEMP/trace/bin" >> "$GITHUB_PATH"
      - run: trace sync --from "$SOURCE"
      - run: trace report --format markdown "$RANGE" >> "$GITHUB_STEP_SUMMARY"
      - run: trace verify "$RANGE"

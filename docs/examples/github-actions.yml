# .github/workflows/trace.yml
name: Trace
on: pull_request
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-latest
    env:
      RANGE: ${{ github.event.pull_request.base.sha }}..${{ github.event.pull_request.head.sha }}
      SOURCE: ${{ github.event.pull_request.head.repo.clone_url }}
      # Set this to false to switch the gate on.
      WARN_ONLY: "true"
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
      - name: Write the job summary
        run: |
          trace verify --warn --format markdown "$RANGE" >> "$GITHUB_STEP_SUMMARY"
          echo >> "$GITHUB_STEP_SUMMARY"
          trace report --format markdown "$RANGE" >> "$GITHUB_STEP_SUMMARY"
      - name: Check each commit, and annotate its lines
        run: trace verify --warn="$WARN_ONLY" --format github "$RANGE"

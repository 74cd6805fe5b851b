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
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      # Pin a release in place of latest.
      - run: go install github.com/trace/trace/cli/cmd/trace@latest
      - run: trace sync --from "$SOURCE"
      - run: trace report --format markdown "$RANGE" >> "$GITHUB_STEP_SUMMARY"
      - run: trace verify "$RANGE"

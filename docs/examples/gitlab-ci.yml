# Part of .gitlab-ci.yml
trace:
  image: golang:1.26
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    # Set this to false to switch the gate on.
    WARN_ONLY: "true"
  script:
    # Pin a release: give its tag to --branch.
    - git clone --depth 1 --branch main https://github.com/trace/trace /tmp/trace
    - make -C /tmp/trace install PREFIX=/usr/local
    - server="$CI_SERVER_PROTOCOL://gitlab-ci-token:$CI_JOB_TOKEN@$CI_SERVER_FQDN"
    # The target's tip holds today's policy; the merge base may hold an older one.
    - git fetch "$server/$CI_MERGE_REQUEST_PROJECT_PATH.git" "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
    - range="$(git rev-parse FETCH_HEAD)..${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
    - trace sync --from "$server/$CI_MERGE_REQUEST_SOURCE_PROJECT_PATH.git"
    - trace report --format html --out trace-report.html "$range"
    - trace verify --warn --format gitlab "$range" > trace-findings.json
    - trace verify --warn="$WARN_ONLY" "$range"
  artifacts:
    when: always
    paths: [trace-report.html]
    reports:
      codequality: trace-findings.json

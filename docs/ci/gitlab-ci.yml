# .gitlab-ci.yml
# Set the CI/CD variable CCPROF_GIT_URL to a clone of ccprof, and put your build in BUILD.
compile-time:
  image: debian:12
  variables:
    BUILD: make -j4 CC=clang CXX=clang++ # or: cargo build --release
    # The artifact of this job's latest run on the default branch.
    BASELINE_URL: $CI_API_V4_URL/projects/$CI_PROJECT_ID/jobs/artifacts/$CI_DEFAULT_BRANCH/raw/baseline.json.gz?job=compile-time
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  before_script:
    - apt-get update && apt-get install -y git curl clang
    - git clone --depth 1 "$CCPROF_GIT_URL" /tmp/ccprof
    - (cd /tmp/ccprof && scripts/install-deps && autoreconf -i && ./configure && make -j4 install)
  script:
    - ccprof record -o /tmp/new -- sh -c "$BUILD"
    - |
      if [ "$CI_PIPELINE_SOURCE" != merge_request_event ]; then
        ccprof report /tmp/new --section baseline -o baseline.json.gz
      else
        curl --fail --location --header "JOB-TOKEN: $CI_JOB_TOKEN" -o /tmp/base.json.gz "$BASELINE_URL"
        ccprof diff /tmp/base.json.gz /tmp/new
        ccprof diff /tmp/base.json.gz /tmp/new --fail-over 5 -o junit.xml
      fi
  artifacts:
    when: always
    paths: [baseline.json.gz]
    reports:
      junit: junit.xml

# .gitlab-ci.yml
# Set the CI/CD variable CCPROF_GIT_URL to a clone of ccprof, and put your build in BUILD.
# The baseline travels in the cache, so both jobs need one runner, or runners that share a cache.
.ccprof:
  image: debian:12
  variables:
    BUILD: make -j4 CC=clang CXX=clang++ # or: cargo build --release
  before_script:
    - apt-get update && apt-get install -y git clang
    - git clone --depth 1 "$CCPROF_GIT_URL" /tmp/ccprof
    - (cd /tmp/ccprof && scripts/install-deps && autoreconf -i && ./configure && make -j4 install)

compile-time-baseline:
  extends: .ccprof
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - ccprof record -o "${TMPDIR:-/tmp}/new" -- sh -c "$BUILD"
    - ccprof report "${TMPDIR:-/tmp}/new" --section baseline -o baseline.json.gz
  cache:
    key: ccprof-$CI_COMMIT_SHA
    paths: [baseline.json.gz]
    policy: push
    unprotect: true # Otherwise only protected branches could read it.

compile-time:
  extends: .ccprof
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - ccprof record -o "${TMPDIR:-/tmp}/new" -- sh -c "$BUILD"
    - |
      if [ -e baseline.json.gz ]; then
        ccprof diff baseline.json.gz "${TMPDIR:-/tmp}/new"
        ccprof diff baseline.json.gz "${TMPDIR:-/tmp}/new" --fail-over 5 -o junit.xml
      else
        echo "Compile time was not compared, since the base commit has left no baseline."
      fi
  cache:
    key: ccprof-$CI_MERGE_REQUEST_DIFF_BASE_SHA
    paths: [baseline.json.gz]
    policy: pull
    unprotect: true
  artifacts:
    when: always
    reports:
      junit: junit.xml

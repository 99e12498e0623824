# .gitlab-ci.yml
# Set the CI/CD variable CCPROF_GIT_URL to a clone of ccprof, and put your build in BUILD.
# A stored baseline spares most merge requests a second build; gitlab-ci-simple.yml stores nothing.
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
    # A merged results pipeline builds the request as merged into the target's latest commit.
    - if: $CI_MERGE_REQUEST_EVENT_TYPE == "merged_result"
      variables:
        BASE: $CI_MERGE_REQUEST_TARGET_BRANCH_SHA
    - if: $CI_MERGE_REQUEST_EVENT_TYPE == "detached"
      variables:
        BASE: $CI_MERGE_REQUEST_DIFF_BASE_SHA
  script:
    - ccprof record -o "${TMPDIR:-/tmp}/new" -- sh -c "$BUILD"
    - |
      # With --bisect, diff exits 125 if it cannot tell, or has no baseline to use. Then try settles it.
      status=125
      if [ -e baseline.json.gz ]; then
        ccprof diff baseline.json.gz "${TMPDIR:-/tmp}/new" --fail-over 5 --bisect -o /dev/null && status=0 || status=$?
      fi
      if [ "$status" != 125 ]; then
        ccprof diff baseline.json.gz "${TMPDIR:-/tmp}/new" --fail-over 5 --also junit.xml
      else
        git cat-file -e "$BASE" 2>/dev/null || git fetch --depth 1 origin "$BASE"
        ccprof try --base "$BASE" --fail-over 5 --also junit.xml "${TMPDIR:-/tmp}/new"
      fi
  cache:
    key: ccprof-$BASE
    paths: [baseline.json.gz]
    policy: pull
    unprotect: true
  artifacts:
    when: always
    reports:
      junit: junit.xml

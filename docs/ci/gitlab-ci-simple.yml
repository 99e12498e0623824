# .gitlab-ci.yml
# Set the CI/CD variable CCPROF_GIT_URL to a clone of ccprof, and put your build in BUILD.
# It builds both sides of each merge request, and stores nothing.
compile-time:
  image: debian:12
  variables:
    BUILD: make -j4 CC=clang CXX=clang++ # or: cmake -B build && cmake --build build -j4
  rules:
    - if: $CI_MERGE_REQUEST_EVENT_TYPE == "detached" || $CI_MERGE_REQUEST_EVENT_TYPE == "merged_result"
  before_script:
    - apt-get update && apt-get install -y git clang
    - git clone --depth 1 "$CCPROF_GIT_URL" /tmp/ccprof
    - (cd /tmp/ccprof && scripts/install-deps && autoreconf -i && ./configure && make -j4 install)
  script:
    # A merged results pipeline builds the request as merged into the target's latest commit.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - git cat-file -e "$base" 2>/dev/null || git fetch --depth 1 origin "$base"
    - ccprof try --base "$base" --fail-over 5 --also junit.xml -- sh -c "$BUILD"
  artifacts:
    when: always
    reports:
      junit: junit.xml

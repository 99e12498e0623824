name: ccprof
description: Fails a pull request that makes the build slower, and names the cause.

inputs:
  build:
    description: The shell command of a clean build.
    required: true
  fail-over:
    description: By how many percent the build's CPU time may rise.
    default: "5"
  count-added:
    description: Whether units that were plainly added or removed count, such as a new dependency.
    default: "true"
  name:
    description: Tells apart the builds of one commit, as in a matrix.
    default: build
  archive:
    description: The path or URL of a release archive. Without one, ccprof is built from this action's source.
    default: ""
  token:
    description: Comments on a regression. Leave it empty for no comment.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: record
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" record'
      env:
        INPUT_ARCHIVE: ${{ inputs.archive }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_NAME: ${{ inputs.name }}
        BASE_SHA: ${{ github.event.pull_request.base.sha }}
        HEAD_SHA: ${{ github.event.pull_request.head.sha }}

    - if: github.event_name != 'pull_request'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.record.outputs.baseline }}
        key: ${{ steps.record.outputs.key }}

    - if: github.event_name == 'pull_request'
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.record.outputs.baseline }}
        key: ${{ steps.record.outputs.key }}

    - if: github.event_name == 'pull_request'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" compare'
      env:
        INPUT_COUNT_ADDED: ${{ inputs.count-added }}
        INPUT_FAIL_OVER: ${{ inputs.fail-over }}
        BASE: ${{ steps.record.outputs.base }}
        CHECKOUT: ${{ steps.record.outputs.checkout }}
        GH_REPO: ${{ github.repository }}
        GH_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}

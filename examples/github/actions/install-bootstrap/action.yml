# REPLACE THIS with a download once bootstrap has public releases.
name: Install bootstrap
description: Builds bootstrap from source and puts it on the PATH.

inputs:
  repository:
    description: The repository with bootstrap's source, as OWNER/NAME. It must be public, or this one.
    required: true
  ref:
    description: The commit to build. A saved plan is applied only by the version that made it.
    required: true

runs:
  using: composite
  steps:
    - name: Check the inputs
      if: inputs.repository == '' || inputs.ref == ''
      shell: bash
      run: |
        echo "::error::Set the repository variables BOOTSTRAP_REPOSITORY and BOOTSTRAP_REF."
        exit 1
    - uses: actions/checkout@v5
      with:
        repository: ${{ inputs.repository }}
        ref: ${{ inputs.ref }}
        path: .bootstrap
        persist-credentials: false
    - uses: actions/setup-go@v6
      with:
        go-version-file: .bootstrap/go.mod
        cache-dependency-path: .bootstrap/go.sum
    - name: Build
      shell: bash
      working-directory: .bootstrap
      run: |
        go build -o "$RUNNER_TEMP/bin/" ./cmd/bootstrap
        echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"

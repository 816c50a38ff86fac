version: "2"

run:
  build-tags: [e2e, bench]
  timeout: 30m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    errcheck:
      # Nothing can be done about these, and nothing is lost by them.
      exclude-functions:
        - (io.Closer).Close
        - (io.ReadCloser).Close
        - (*github.com/gofrs/flock.Flock).Close
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - os.Remove
        - os.RemoveAll
    nolintlint:
      require-explanation: true
      require-specific: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]

# Applies the plan of the pull request that was merged. See ../README.md.
name: apply

on:
  push:
    branches: [main]

permissions: {}

# One run at a time, and none is cut short.
concurrency:
  group: platform
  cancel-in-progress: false

jobs:
  apply:
    runs-on: ubuntu-24.04
    timeout-minutes: 230 # within the role's session
    environment: platform # the apply role trusts only this
    permissions:
      actions: read
      contents: read
      id-token: write
      pull-requests: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/install-bootstrap
        with:
          repository: ${{ vars.BOOTSTRAP_REPOSITORY }}
          ref: ${{ vars.BOOTSTRAP_REF }}
      - name: Fetch the plan that was reviewed
        env:
          GH_TOKEN: ${{ github.token }}
        shell: bash
        run: |
          reviewed=$(gh api "repos/$GITHUB_REPOSITORY/commits/$GITHUB_SHA/pulls" \
            --jq 'map(select(.merged_at and .merge_commit_sha == env.GITHUB_SHA))[0].head.sha // empty')
          if [[ -z $reviewed ]]; then
            echo "::error::This commit merged no pull request, so it has no plan. Open one; it may be empty."
            exit 1
          fi
          run=$(gh api "repos/$GITHUB_REPOSITORY/actions/workflows/plan.yml/runs?event=pull_request&status=completed&head_sha=$reviewed" \
            --jq '.workflow_runs | map(select(.head_repository.full_name == env.GITHUB_REPOSITORY))[0].id // empty')
          if [[ -z $run ]]; then
            echo "::error::The pull request's last commit has no finished plan."
            exit 1
          fi
          gh run download "$run" --repo "$GITHUB_REPOSITORY" --name plan --dir "$RUNNER_TEMP"
      # An old run that is approved late, or run again, would undo newer commits.
      - name: Check that this is the branch's head
        env:
          GH_TOKEN: ${{ github.token }}
        shell: bash
        run: |
          # Claims merge by themselves, and start no run. GitHub lists 300 files at most.
          current=$(gh api "repos/$GITHUB_REPOSITORY/compare/$GITHUB_SHA...main" --jq '.behind_by == 0 and (.files | length < 300) and
            all(.files[] | .filename, .previous_filename // empty; startswith("gitops/"))')
          if [[ $current != true ]]; then
            echo "::error::main has moved on by more than claims, and its own run takes the place of this one."
            exit 1
          fi
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: arn:aws:iam::123456789012:role/deployer/ci-acme-apply
          role-duration-seconds: 14400
          aws-region: us-east-1
      # exec lets a cancellation reach bootstrap, which then releases its locks.
      - name: Apply
        run: exec bootstrap apply "$RUNNER_TEMP/plan.json" -o markdown >> "$GITHUB_STEP_SUMMARY"

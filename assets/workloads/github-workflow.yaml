# Fails a pull request that makes the service slower than the branch that it merges into.
name: tunelab

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          # The pull request as merged, and its first parent, which is the base branch.
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install the packages of the lab and the service
        run: |
          sudo apt-get update
          sudo apt-get install --yes PACKAGES
      - name: Install tunelab
        env:
          # A repository variable: the git URL or the tarball that you installed tunelab from.
          TUNELAB_PACKAGE: ${{ vars.TUNELAB_PACKAGE }}
        run: |
          npm install --prefix "$RUNNER_TEMP/tunelab" "${TUNELAB_PACKAGE:?Set this repository variable to a git URL or tarball of tunelab}"
          echo "$RUNNER_TEMP/tunelab/node_modules/.bin" >>"$GITHUB_PATH"
      - name: Compare with the base branch
        env:
          WORKLOAD: ./tunelab.yaml
        # Ubuntu lets only root make the lab's namespaces.
        run: |
          sudo --preserve-env env "PATH=$PATH" \
            tunelab compare --server "$WORKLOAD" --base HEAD^ --gate --out "$RUNNER_TEMP/results"
      - name: Show the verdict
        if: ${{ !cancelled() }}
        run: |
          if [ -f "$RUNNER_TEMP/results/summary.md" ]; then cat "$RUNNER_TEMP/results/summary.md" >>"$GITHUB_STEP_SUMMARY"; fi
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: tunelab-results
          path: ${{ runner.temp }}/results

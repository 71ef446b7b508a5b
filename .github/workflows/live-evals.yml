name: Live evals
on:
  workflow_dispatch:
    inputs:
      trials:
        description: Runs of each case
        default: "1"
      max_cost:
        description: The most dollars to spend
        default: "10"
permissions:
  contents: read
jobs:
  # A job's own condition cannot see secrets.
  key:
    runs-on: ubuntu-latest
    outputs:
      present: ${{ steps.look.outputs.present }}
    steps:
      - id: look
        run: echo "present=${{ secrets.ANTHROPIC_API_KEY != '' }}" >> "$GITHUB_OUTPUT"
  live:
    needs: key
    if: needs.key.outputs.present == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v4
      - run: make dev
      - run: .venv/bin/python -m evals --live --judge --trials "$TRIALS" --max-cost "$MAX_COST"
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          TRIALS: ${{ inputs.trials }}
          MAX_COST: ${{ inputs.max_cost }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: results
          path: evals/results

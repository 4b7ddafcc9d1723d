# Times are in the company's zone. Without a prompt a role runs only if it has work, so an idle day is free.
jobs:
  demand-scan:
    cron: "0 6 * * 1-5"
    role: scout
    prompt: Look for new demand since your last run.
  morning-brief: {cron: "0 8 * * *", do: brief}
  triage: {cron: "15 8,14 * * *", role: secretary}
  discovery-daily: {cron: "30 8 * * *", department: discovery}
  product-daily: {cron: "0 9,15 * * *", department: product}
  growth-daily: {cron: "0 10 * * *", department: growth}
  newsletter:
    cron: "30 9 * * 5"
    role: writer
    prompt: Write this week's newsletter into newsletters/.
    goal: newsletter
  content-review: {cron: "0 11,16 * * *", role: cmo}
  strategy-daily: {cron: "0 13 * * *", department: strategy}
  release:
    cron: "0 17 * * 5"
    role: cto
    prompt: Release what has passed QA. End with the release notes.
    emits: pipeline-done
  evening-report: {cron: "0 21 * * *", do: evening-report}
  nightly-focus:
    cron: "30 22 * * *"
    role: secretary
    prompt: Set the stage and tomorrow's priorities on the board, with `orgos state set`.
  nightly-board: {cron: "0 23 * * *", do: state}
  kb-review: {cron: "0 7 * * 1", do: kb-review}
  knowledge-weekly:
    cron: "30 7 * * 1"
    role: knowledge-keeper
    prompt: Work through `orgos kb review --dry-run`.
  memory-garden:
    cron: "0 19 * * 4"
    do: garden
    roles: [strategist, cpo, cmo]
    reads: []              # your own files to show the reviewers, such as a diary in a vault
  attention-report: {cron: "0 18 * * 0", do: attention}
  # On a machine that runs nothing else, watch its disk, memory and load:
  # health: {cron: "45 * * * *", do: health}
  # health-digest: {cron: "50 7 * * *", do: health-digest}

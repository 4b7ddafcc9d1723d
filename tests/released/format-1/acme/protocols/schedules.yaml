# Times are in the company's zone. Without a prompt a role runs only if it has work, so an idle day is free.
jobs:
  morning-brief: {cron: "0 8 * * *", do: brief}
  team: {cron: "0 9,15 * * *", role: [cpo, cto, cmo]}
  evening-report: {cron: "0 21 * * *", do: evening-report}
  nightly-board: {cron: "0 23 * * *", do: state}
  kb-review: {cron: "0 7 * * 1", do: kb-review}
  attention-report: {cron: "0 18 * * 0", do: attention}
  release: {cron: "0 10 * * 1", role: cto, prompt: Cut the release., emits: pipeline-done}
  # On a machine that runs nothing else, watch its disk, memory and load:
  # health: {cron: "45 * * * *", do: health}
  # health-digest: {cron: "50 7 * * *", do: health-digest}

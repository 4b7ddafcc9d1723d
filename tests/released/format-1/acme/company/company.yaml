format: 1
name: Acme
timezone: Europe/Berlin
triage: cpo                # gets the signals that name nobody

# How a role is started. No agent runs, and nothing is spent, until you uncomment one.
runners:
  default: {kind: command, command: [sh, agent.sh]}
  # default: {kind: claude}
  # default: {kind: codex}
  # default: {kind: command, command: [python3, agent.py]}   # gets the boot on standard input

# What agents may spend; `unlimited` lifts a limit. A role's header can have a `budget` of its own.
budgets:
  run: {tokens: 10M, usd: 10}
  role:
    day: {runs: 50, minutes: 480, tokens: 50M, usd: 25}
    month: {runs: 1000, minutes: 7200, tokens: 750M, usd: 300}
  company:
    day: {runs: 300, minutes: 2400, tokens: 300M, usd: 100}
    month: {runs: 6000, minutes: 48000, tokens: 5B, usd: 1500}
concurrency: 4             # agents at once

# Over the last 7 days; passing one of these raises one metric-anomaly. See: orgos metrics
metrics: {dead_letters: 2, stale_recoveries: 10}

# Builds and merges of the tasks' pull requests, polled once a minute with the token in GITHUB_TOKEN.
# github: {repo: acme/calendar}

# The brief on your phone, and answers from it. Try a set-up with `orgos channel test`.
# channels:
#   founder: {kind: telegram, founder_id: 123456789}   # the bot's token is in ORGOS_TELEGRAM_TOKEN
#   product: {kind: slack}                             # task moves; the URL is in ORGOS_SLACK_WEBHOOK
# quiet_hours: 22:00-07:00

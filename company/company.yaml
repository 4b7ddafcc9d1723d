format: 1
name: Example Company
timezone: UTC
triage: secretary          # gets the signals that name nobody

# How a role is started. No agent runs, and nothing is spent, until you uncomment one.
runners:
  # default: {kind: claude}
  # default: {kind: codex}
  # default: {kind: command, command: [python3, agent.py]}   # gets the boot on standard input

# The brief on your phone, and answers from it. Try a set-up with `orgos channel test`.
# channels:
#   founder: {kind: telegram, founder_id: 123456789}   # the bot's token is in ORGOS_TELEGRAM_TOKEN
#   product: {kind: slack}                             # task moves; the URL is in ORGOS_SLACK_WEBHOOK
# quiet_hours: 22:00-07:00

format: 1
name: Example Company
timezone: UTC
triage: secretary          # gets the signals that name nobody

# How a role is started. No agent runs, and nothing is spent, until you uncomment one.
runners:
  # default: {kind: claude}
  # default: {kind: codex}
  # default: {kind: command, command: [python3, agent.py]}   # gets the boot on standard input

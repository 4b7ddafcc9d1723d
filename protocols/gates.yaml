# What agents may not do alone. Wide deletes, discarded work, force pushes, dropped databases and
# publishing are held without being named here. Try a command with: orgos gate explain 'rm -rf data'

# A decision on one of these topics waits for the founder, whichever door the agent names.
one_way: [pricing, refund, contract, hiring]
# The same, for words that also turn up in passing: they count only in a title, or in --topic.
one_way_in_title: []

# Files that only the founder changes, besides the kernel, context, protocols, roles and journal.
protect: []

rules:
  payments:
    tool: [mcp__stripe__create_refund, mcp__stripe__cancel_subscription]
    why: money leaves the company

  # The next three demand that a command passes first. The scripts are examples to adapt.
  verify-before-delete:
    deletes: [company/library, company/deliverables]
    require: [sh, protocols/checks/committed.sh]
    why: knowledge is deleted only if git can bring it back

  fresh-backup:
    command: migrate.sh --production
    require: [sh, protocols/checks/backup.sh, backups, 24]
    why: a migration needs a backup from the last 24 hours that restores

  operator-defaults:
    command: hcloud server create
    require: [sh, protocols/checks/defaults.sh, --location fsn1, --type cx22]
    why: servers go where the founder keeps them, at the usual size

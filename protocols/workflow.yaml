# How a task moves. These are the defaults, so the file may be deleted.
lease: 30m         # how long a claim lasts without a heartbeat or a live run
attempts: 3        # this many failed or dead attempts make a dead letter
retry_delay: 30s   # before the second attempt; each later delay is four times the last

# Without GitHub, orgos runs this on a clean checkout of each branch that is handed in.
# ci: {command: [make, test], timeout: 30m}

# A task starts in the first state.
#   to     where it may go from here
#   tell   who is woken when it arrives: roles, departments, founder, assignee, pm or qa.
#          With no such role, pm is the cpo or else the triage role, and qa is the founder.
#   ready  whether `orgos task ready` offers it
states:
  new:
    column: Backlog
    to: [pending, approved, in_progress, pr_submitted, done, cancelled]
    tell: pm
    ready: yes
  pending:         # its proposal waits for approval
    column: Backlog
    to: [approved, new, cancelled]
  approved:
    column: Backlog
    to: [dispatched, pending, in_progress, pr_submitted, done, cancelled]
    tell: assignee
    ready: yes
  dispatched:
    column: In Progress
    to: [approved, in_progress, pr_submitted, done, cancelled]
    ready: yes
  in_progress:
    column: In Progress
    to: [approved, pr_submitted, done, cancelled]
  pr_submitted:
    column: Review
    to: [ci_passed, ci_failed, in_progress, cancelled]
  ci_passed:
    column: Review
    to: [qa_pass, qa_fail, ci_failed, pr_submitted, cancelled]
    tell: qa
  ci_failed:
    column: Review
    to: [in_progress, pr_submitted, ci_passed, cancelled]
    tell: assignee
    ready: yes
  qa_pass:
    column: QA
    to: [done, qa_fail, pr_submitted, cancelled]
    tell: assignee
  qa_fail:
    column: QA
    to: [in_progress, pr_submitted, cancelled]
    tell: assignee
    ready: yes
  done:
    column: Done
    to: [new]
  cancelled:
    column: Done
    to: [new]

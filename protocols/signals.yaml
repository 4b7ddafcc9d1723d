types:
  demand:
    description: Evidence that people want something.
    to: cpo
    sla: {high: 24h, normal: 72h}
    expires: 14d
  spec:
    description: Something to build, with its intent and how to tell that it is done.
    to: cto
  incident:
    description: Something that users rely on is broken.
    to: cto
    priority: critical
    sla: 1h
    escalate_to: founder   # told when it turns yellow
  metric-anomaly:
    description: A number has left its usual range.
    to: [cto, founder]
    priority: critical
    sla: 4h
  pipeline-done:
    description: A release is out.
    to: [cmo, growth]      # the CMO, and any one member of the department
    sla: 24h
    then: launch-review    # sent once both have consumed it
  launch-review:
    description: Was the launch worth it?
    to: strategy
    sla: 7d
  draft:
    description: A post that is ready for review.
    to: cmo
    sla: 24h

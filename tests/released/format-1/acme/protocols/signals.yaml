types:
  demand: {to: cpo, sla: {high: 24h, normal: 72h}, expires: 14d}
  spec: {to: cto}
  incident: {to: cto, priority: critical, sla: 1h, escalate_to: founder}
  metric-anomaly: {to: [cto, founder], priority: critical, sla: 4h}
  pipeline-done: {to: cmo, sla: 24h}

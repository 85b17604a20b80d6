# The search chooses what the two rules measure, as well as their constants.
baseline: pi-light
trials: 80
parameters:
  min_green: {low: 1, high: 4, whole: true}
  braking: {low: 6, high: 24, log: true}
  priority.first.measure: [vehicles, nearness, any]
  priority.first.reach: {low: 6, high: 16}
  priority.first.if_within: {low: 4, high: 8}
  priority.second.measure: [delay, standing, nothing]
  priority.second.weight: {low: 0.1, high: 1.5, log: true}
  hold.first.measure: [vehicles, nearness, any]
  hold.first.weight: {low: 4, high: 30, log: true}
  hold.first.if_within: {low: 2, high: 4}
  hold.second.measure: [vehicles, moving, nearness]
  hold.second.weight: {low: 0.5, high: 4, log: true}
  hold.second.reach: {low: 4, high: 12}

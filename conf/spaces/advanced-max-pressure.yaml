baseline: advanced-max-pressure
parameters:
  min_green: {low: 1, high: 4, whole: true}
  braking: {low: 6, high: 24, log: true}
  reach: {low: 2, high: 5}
  weight: {low: 2, high: 30, log: true}
  queue_reach: {low: 3, high: 8}

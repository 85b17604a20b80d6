baseline: max-pressure
parameters:
  interval: [0, 1, 2]
  min_green: {low: 1, high: 6, whole: true}
  max_red: {low: 30, high: 120, log: true}
  braking: {low: 6, high: 30, log: true}
  reach: {low: 2.5, high: 9}
  stay: {low: 1, high: 30, log: true}

baseline: max-pressure
parameters:
  min_green: {low: 1, high: 4, whole: true}
  braking: {low: 6, high: 24, log: true}
  reach: {low: 2.5, high: 6}
  stay: {low: 3, high: 30, log: true}

baseline: max-pressure
parameters:
  min_green: {low: 1, high: 6, whole: true}
  braking: {low: 6, high: 30, log: true}
  reach: {low: 2.5, high: 9}
  stay: {low: 1, high: 30, log: true}

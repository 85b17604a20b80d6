baseline: actuated
parameters:
  min_green: {low: 1, high: 4, whole: true}
  braking: {low: 6, high: 24, log: true}
  gap: {low: 1.5, high: 4}
  queue_reach: {low: 10, high: 30}
  call: {low: 3.5, high: 9}
  max_green: {low: 20, high: 90, log: true}
  order: [busiest, longest-wait]

baseline: actuated
parameters:
  min_green: {low: 1, high: 4, whole: true}
  braking: {low: 6, high: 30, log: true}
  gap: {low: 1.5, high: 5}
  queue_reach: {low: 10, high: 40}
  call: {low: 4, high: 14}
  max_green: {low: 20, high: 90, log: true}
  order: [cyclic, busiest, longest-wait]

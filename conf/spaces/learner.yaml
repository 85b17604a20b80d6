recipe: default
trials: 30
parameters:
  learner.rate: {low: 0.0003, high: 0.006, log: true}
  learner.tau: {low: 0.01, high: 0.5, log: true}
  learner.discount: {low: 0.95, high: 0.995}
  learner.multi_step: {low: 1, high: 6, whole: true}
  learner.batch: [128, 256, 512]
  network.hidden: [[32, 32, 32], [64, 64, 64], [128, 128, 128]]

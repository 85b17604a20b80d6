# DQN with a target network, copied at intervals.
network: {dueling: false}
learner: {hard_update_every: 10}

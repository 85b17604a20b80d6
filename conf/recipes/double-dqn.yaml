# Double DQN, with no dueling split.
network: {dueling: false}
learner: {target: double}

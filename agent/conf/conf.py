"""Settings for a training task on the platform. Everything about the agent itself is in its recipe."""

ENV_CONF = "agent_diy/conf/train_env_conf.toml"

# The platform plays about 4 steps a second. It allows 2 saves a minute, and 200 in a task.
EARLY_STEPS = 2000  # two games, by which time the first model is saved
STEPS_BETWEEN_EARLY_SAVES = 125
STEPS_BETWEEN_SAVES = 2500

SAMPLES_TO_START_LEARNER = 320  # it waits for 256, and then needs 32 more to draw its first batch

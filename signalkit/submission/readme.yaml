# The zip's README, beside the words that it shares with the report. Each line is `key: [English, Chinese]`.
title: ["Traffic signal agent: {name}", "交通信号控制智能体：{name}"]
made_by:
  - "signalkit wrote this page from the settings and the training record of model {digest}. All the settings are in conf/recipe.json, and the weights are in model/weights.py."
  - "本文由 signalkit 根据模型 {digest} 的配置和训练记录自动生成。全部配置见 conf/recipe.json，权重见 model/weights.py。"
fallback:
  - If a frame cannot be read, a simple rule (fallback.py) makes that decision.
  - 如果某一帧数据无法处理，这次决策改由一条简单规则（fallback.py）完成。
outside: ["The weights were trained outside the platform, on the SUMO simulator.", 权重是在平台之外、用 SUMO 仿真器训练的。]
unchanged: [A training task on the platform saves them unchanged., 平台上的训练任务只保存这些权重，不会改变它们。]
fine_tuned: [A training task on the platform fine-tunes them., 平台上的训练任务会继续微调这些权重。]
of_run: ["The model from “{name}” used the learner “{learner}”.", "来自“{name}”的模型使用“{learner}”算法。"]
first_run: ["The learner and the reward below are those of “{name}”.", "下面的学习算法和奖励以“{name}”为准。"]
item: ["- `{name}`: {meaning}", "- `{name}`：{meaning}"]
weighted: ["- `{name}` ({setting}): {meaning}", "- `{name}`（{setting}）：{meaning}"]

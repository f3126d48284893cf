# A humanoid that stands, walks, runs and turns as a stick points.
#   mlagents-learn configs/heading.yaml --run-id heading
# Give --clip for a walk cycle, a run cycle, or one of each, of your own. More: docs/tasks.md.
behaviors:
  Runner:
    trainer_type: ppo
    max_steps: 3500000             # a limit; training stops once the target below is met
    time_horizon: 8
    hyperparameters: {buffer_size: 8192, target_kl: 0.05, advantage_clip: 3}
    network_settings: {hidden_units: [192, 128]}
    reward_signals: {extrinsic: {gamma: 0.965}}
    skill:
      motions: [walk, run]         # the control rig makes every speed and turn from these
      task: heading
      strength: 2
      damping: 0.5
      rewards: {imitation: 0.55, goal: 0.25, smoothness: 0.05, grip: 0.15}
      pretrain: {steps: 200}
      randomisation: {push_newtons: 200}
      exam_interval: 250000
      target:
        min_steps: 1500000         # it keeps its feet long before; this is for a clean gait
        survival: 0.99
        success: 0.99

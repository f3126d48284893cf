# A humanoid that runs over gaps, walls and steps.
#   mlagents-learn configs/terrain_mixed.yaml --run-id mixed
# Score it at the paper's dimensions with: footwork eval RUN --difficulty 1. More: docs/terrain.md.
checkpoint_settings:
  initialize_from: exports/heading  # it starts from a brain for level ground
behaviors:
  Crosser:
    trainer_type: ppo
    max_steps: 3000000             # a limit; training stops once the target below is met
    time_horizon: 8
    hyperparameters: {buffer_size: 8192, target_kl: 0.05, advantage_clip: 3}
    network_settings: {hidden_units: [192, 128]}
    reward_signals: {extrinsic: {gamma: 0.965}}
    skill:
      motions: [run]
      task: cross
      heading: {speed_m_s: 2.9}
      terrain: {kind: mixed, difficulty: 0.5, train_up_to: 1}
      heightmap: {ahead_m: 3.9, plan_steps: true}
      strength: 2
      damping: 0.5
      rewards: {imitation: 0.55, goal: 0.25, smoothness: 0.05, grip: 0.15}
      episode_seconds: 10
      randomisation: {push_newtons: 100}
      exam_interval: 250000
      target:                      # at difficulty 1
        min_steps: 500000
        survival: 0.95
        success: 0.95

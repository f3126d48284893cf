# A character for a game: it stands, walks, runs and turns on a stick, jumps and strikes on a
# button, copes with slopes and loose props, and gets up after a knock-down.
#   mlagents-learn configs/hero.yaml --run-id hero
# More: docs/hero.md.
checkpoint_settings:
  initialize_from: exports/heading  # it starts from a brain that runs on level ground
behaviors:
  Hero:
    trainer_type: ppo
    max_steps: 10500000            # a limit; training stops once the target below is met
    time_horizon: 8
    hyperparameters: {buffer_size: 8192, target_kl: 0.04, advantage_clip: 4, lambd: 0.85}
    network_settings: {hidden_units: [192, 128]}
    reward_signals: {extrinsic: {gamma: 0.975}}
    skill:
      # In this order. Put a file of your own in place of any.
      motions: [walk, run, jump, leap, strike, get_up_front, get_up_back]
      task: hero
      terrain: {kind: slopes, difficulty: 0.5}   # 10°
      heightmap: {behind_m: 0.9, ahead_m: 1.2, step_m: 0.3, side_m: 0.3, side_step_m: 0.3}
      episode_seconds: 39          # scored as 30 s of play, and then a knock-down
      strength: 2
      damping: 0.5
      rewards: {imitation: 0.55, goal: 0.2, smoothness: 0.05, grip: 0.1, pace: 0.08}
      exploration_rad: 0.13
      least_exploration_rad: 0.075
      early_termination: auto
      timing: adaptive
      tolerance: auto
      foresight: true
      retry_failures: 0.75
      imitation: {momentum: 0.15}
      randomisation: {push_newtons: 100, loose_props: 1}
      exam_interval: 500000
      target:
        min_steps: 8000000
        survival: 0.97
        success: 0.97

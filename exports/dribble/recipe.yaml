# A player that dribbles a basketball, straight on or turning. It needs no download.
#   mlagents-learn configs/dribble.yaml --run-id dribble
# For a dribble of your own: --clip FILE --ball NODE. More: docs/basketball.md.
behaviors:
  Dribbler:
    trainer_type: ppo
    max_steps: 4000000             # a limit; training stops once the target below is met
    time_horizon: 16
    hyperparameters: {buffer_size: 8192, target_kl: 0.04, advantage_clip: 4, lambd: 0.9}
    network_settings: {hidden_units: [256, 128]}
    reward_signals: {extrinsic: {gamma: 0.975}}
    skill:
      character: player
      motions: [dribble, dribble_left, dribble_right]
      task: basketball
      physics_hz: 120
      episode_seconds: 10.5
      strength: 2
      damping: 0.5
      foresight: true
      combine_rewards: product
      rewards:
        {imitation: 0.45, goal: 0.1, ball: 0.1, relative: 0.12, contact: 0.1, smoothness: 0.05, grip: 0.08}
      exploration_rad: 0.1
      least_exploration_rad: 0.05
      pretrain: {steps: 200}
      randomisation: {push_newtons: 40, gain_scale: [0.85, 1.15], friction: [0.7, 1.2]}
      exam_interval: 300000
      target:
        min_steps: 1500000
        survival: 0.99
        success: 0.98

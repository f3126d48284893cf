# That release's configs/dribble.yaml, made tiny, with a ball of its own.
behaviors:
  Old:
    trainer_type: ppo
    max_steps: 64
    time_horizon: 8
    hyperparameters: {buffer_size: 32, batch_size: 16}
    network_settings: {hidden_units: [8]}
    skill:
      character: player
      motions: [dribble]
      task: basketball
      ball: {mass_kg: 0.57}
      physics_hz: 120
      strength: 2
      damping: 0.5
      combine_rewards: product
      rewards: {ball: 0.1, relative: 0.12, contact: 0.1}
      episode_seconds: 1
env_settings: {attach: false}

# That release's configs/imitate.yaml, made tiny, on its own backflip.
behaviors:
  Old:
    trainer_type: ppo
    max_steps: 64
    time_horizon: 8
    hyperparameters: {buffer_size: 32, batch_size: 16, target_kl: 0.05}
    network_settings: {hidden_units: [8]}
    skill:
      motions: [backflip]
      episode_seconds: 1
      strength: auto
      exploration_rad: auto
      early_termination: auto
      tolerance: auto
      pretrain: {steps: auto}
      damping: 0.5
      timing: adaptive
      foresight: true
      retry_failures: 0.5
      first_frame_starts: 0.25
      rewards: {pace: 0.08}
      imitation: {momentum: 0.23, heading: 0.2}
      randomisation: {push_m_s2: 1.43, ramp: true}
      target: {survival: 0.99, pose_error_cm: auto}
env_settings: {attach: false}

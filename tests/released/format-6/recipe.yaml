# That release's configs/free_kick.yaml, made tiny, and evolving.
behaviors:
  Old:
    trainer_type: ppo
    max_steps: 300
    time_horizon: 8
    hyperparameters: {buffer_size: 32, batch_size: 16}
    network_settings: {hidden_units: [8]}
    skill:
      motions: [kick]
      task: free_kick
      kick: {foot: right_foot, moment_s: 1.55, spot_m: [1.28, 0], patch_m: [0.06, 0.0475, -0.018]}
      physics_hz: 120
      strength: 2
      damping: 0.5
      episode_seconds: 1
      rewards: {imitation: 0.55, goal: 0.3}
      responses:
        patch_m: {target: 0, scale: 0.1, within: 0.04}
        speed_m_s: {target: 17, scale: 5, weight: 2}
      evolve: {contexts: 1, stage_samples: 32, tries: 1, least_progress: -100, least_upright: 0}
env_settings: {attach: false, no_view: true}

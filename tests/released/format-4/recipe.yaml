# That release's configs/terrain_mixed.yaml, made tiny, with a loose prop.
behaviors:
  Old:
    trainer_type: ppo
    max_steps: 64
    time_horizon: 8
    hyperparameters: {buffer_size: 32, batch_size: 16}
    network_settings: {hidden_units: [8]}
    skill:
      motions: [run]
      task: cross
      heading: {speed_m_s: 2.9}
      terrain: {kind: mixed, difficulty: 0.5, train_up_to: 1}
      heightmap: {ahead_m: 3.9, plan_steps: true}
      loose_props: 1
      strength: 2
      damping: 0.5
      episode_seconds: 1
env_settings: {attach: false}

# For the scenes of scene_agents.py. ML-Agents' own trainer takes this file too.
behaviors:
  Ball:
    trainer_type: ppo
    hyperparameters:
      batch_size: 128
      buffer_size: 2048
      learning_rate: 1.0e-3
      learning_rate_schedule: constant
      beta: 0.001
    network_settings: {normalize: true, hidden_units: 64, num_layers: 2}
    time_horizon: 32
    max_steps: 30000
    summary_freq: 2500
  Grid:
    trainer_type: ppo
    hyperparameters:
      batch_size: 128
      buffer_size: 1024
      learning_rate: 1.0e-3
      learning_rate_schedule: constant
    network_settings: {normalize: false, hidden_units: 64, num_layers: 2}
    reward_signals: {extrinsic: {gamma: 0.9}}
    time_horizon: 16
    max_steps: 18000
    summary_freq: 1000

format_version: 1
default_settings: null
behaviors:
  Aim:
    trainer_type: ppo
    hyperparameters:
      batch_size: 16
      buffer_size: 32
      learning_rate: 0.0003
      beta: 0.005
      epsilon: 0.2
      lambd: 0.95
      num_epoch: 3
      shared_critic: false
      learning_rate_schedule: linear
      target_kl: 0.03
      settling_share: 0.0
      advantage_clip: null
      beta_schedule: linear
      epsilon_schedule: linear
    network_settings:
      normalize: true
      hidden_units: 8
      num_layers: null
      vis_encode_type: simple
      goal_conditioning_type: hyper
      deterministic: false
      memory: null
    reward_signals:
      extrinsic:
        gamma: 0.99
        strength: 1.0
        network_settings: null
      curiosity: null
      gail: null
      rnd: null
    max_steps: 96
    time_horizon: 64
    summary_freq: 50000
    checkpoint_interval: 500000
    keep_checkpoints: 5
    even_checkpoints: false
    init_path: null
    threaded: false
    self_play: null
    behavioral_cloning: null
    skill: null
env_settings:
  env_path: null
  env_args: null
  base_port: 5005
  editor_port: 39085
  attach: true
  no_view: false
  view_port: 8765
  num_envs: 1
  num_areas: 1
  seed: 1
  timeout_wait: null
  max_lifetime_restarts: 10
  restarts_rate_limit_n: 1
  restarts_rate_limit_period_s: 60
engine_settings:
  width: 84
  height: 84
  quality_level: 5
  time_scale: 20.0
  target_frame_rate: -1
  capture_frame_rate: 60
  no_graphics: false
  no_graphics_monitor: false
checkpoint_settings:
  run_id: run
  results_dir: .
  initialize_from: null
  inference: false
  train_model: false
torch_settings:
  device: null
environment_parameters:
  prize:
    sampler_type: null
    sampler_parameters: null
    curriculum:
    - name: Small
      value:
        sampler_type: constant
        sampler_parameters:
          value: 1.0
      completion_criteria:
        behavior: Aim
        measure: progress
        threshold: 0.3
        min_lesson_length: 0
        signal_smoothing: true
        require_reset: false
    - name: Large
      value:
        sampler_type: constant
        sampler_parameters:
          value: 2.0
      completion_criteria: null
debug: false
choices:
- source: --seed 1
  key:
  - env_settings
  - seed
  value: 1
  in_file: null

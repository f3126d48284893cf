# That release's configs/balance.yaml, made tiny, in two crowds.
behaviors:
  Old:
    trainer_type: ppo
    max_steps: 64
    time_horizon: 8
    hyperparameters: {buffer_size: 32, batch_size: 16, crowds: 2}
    network_settings: {hidden_units: [8]}
    skill:
      motions: [stand]
      task: imitate
      episode_seconds: 1
env_settings: {attach: false, no_view: true}

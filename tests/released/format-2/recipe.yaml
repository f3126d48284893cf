# That release's configs/imitate.yaml, made tiny. The clip was its own walk, baked with --loop.
behaviors:
  Old:
    trainer_type: ppo
    max_steps: 64
    time_horizon: 8
    hyperparameters: {buffer_size: 32, batch_size: 16}
    network_settings: {hidden_units: [8]}
    skill:
      character: humanoid
      height_m: 1.6
      strength: 2
      damping: 0.5
      motions: [{file: stroll.bvh, mirror: true, loop: true}]
      clips: {speed: 0.9}
      task: imitate
      episode_seconds: 1
      pretrain: {steps: 200}
      randomisation: {push_m_s2: 1.43}
      exam_interval: 200000
      target:
        survival: 0.99
        pose_error_cm: 5
env_settings: {attach: false}

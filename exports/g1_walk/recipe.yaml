# A Unitree G1 that tracks a walk, by what the real robot can sense.
#   mlagents-learn configs/g1_walk.yaml --run-id g1
# For another motion, add --clip FILE --initialize-from exports/g1_walk. More: docs/g1.md.
behaviors:
  Tracker:
    trainer_type: ppo
    max_steps: 8000000             # a limit; training stops once the target below is met
    time_horizon: 8
    hyperparameters: {buffer_size: 4096, target_kl: 0.05, lambd: 0.88, advantage_clip: 3}
    network_settings: {hidden_units: [128, 128]}
    reward_signals: {extrinsic: {gamma: 0.975}}
    skill:
      character: g1
      motions: [{file: g1_motions/output_walk.csv, start_s: 1.767, end_s: 2.8, loop: true}]
      clips: {repair: true}
      senses: onboard
      control_hz: 50
      physics_hz: 100
      scoring_physics_hz: 1000
      episode_seconds: 10
      early_termination: auto
      exploration_rad: 0.2
      least_exploration_rad: 0.08
      retry_failures: 0.3
      first_frame_starts: 0.1
      randomisation: {push_newtons: 30, gain_scale: [0.9, 1.1], friction: [0.7, 1.2]}
      exam_interval: 250000
      target: {survival: 0.98}

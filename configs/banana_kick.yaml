# The G1's plain kick, evolved into one that curls. The trainer adjusts the rewards by itself.
#   mlagents-learn configs/banana_kick.yaml --run-id banana_kick
# More: docs/kicks.md and docs/rise.md.
checkpoint_settings:
  initialize_from: exports/kick
behaviors:
  Kicker:
    trainer_type: ppo
    max_steps: 1500000
    time_horizon: 16
    hyperparameters:
      buffer_size: 4096
      learning_rate: 0.0001
      target_kl: 0.01
      settling_share: 0.3
      lambd: 0.9
      advantage_clip: 3
    network_settings: {hidden_units: [128, 128]}
    reward_signals: {extrinsic: {gamma: 0.975}}
    skill:
      character: g1_23
      motions: [{file: cmu_bvh/10_01.bvh, start_s: 4.25, end_s: 5.2, loop: false}]
      task: kick
      kick: {patch_m: [0.07, 0.036, -0.025], cut_short: 0.25}   # beside the big toe
      senses: onboard
      control_hz: 50
      physics_hz: 200
      early_termination: auto
      rewards: {imitation: 0.55, goal: 0.3, smoothness: 0.05, grip: 0.1}
      responses:                   # what the ball should do
        patch_m: {target: 0, scale: 0.02, weight: 2, within: 0.04}
        slip_m_s: {target: 4, scale: 0.7, weight: 2, within: 1}
        spin_rad_s: {target: 15, scale: 12, weight: 2, within: 3}
        speed_m_s: {target: 6.5, scale: 1, weight: 2}
        loft_rad: {target: 0.35, scale: 0.2, weight: 1}
        alignment: {target: 1, scale: 0.3, weight: 0, within: 0.4}
      evolve: {contexts: 192, tries: 4, least_reliability: 0.97}
      exploration_rad: 0.09
      least_exploration_rad: 0.08
      retry_failures: 0.3
      first_frame_starts: 0.7
      randomisation: {push_newtons: 10, gain_scale: [0.9, 1.1], friction: [0.7, 1.2]}
      exam_interval: 3000000       # never: the probes stand in for exams

# A Unitree G1 that kicks a football, as in a CMU capture, and stays standing.
#   mlagents-learn configs/kick.yaml --run-id kick
# More: docs/kicks.md.
behaviors:
  Kicker:
    trainer_type: ppo
    max_steps: 4750000             # a limit; training stops once the target below is met
    time_horizon: 16
    hyperparameters:
      {buffer_size: 8192, target_kl: 0.03, lambd: 0.9, settling_share: 0.4, advantage_clip: 3}
    network_settings: {hidden_units: [128, 128]}
    reward_signals: {extrinsic: {gamma: 0.975}}
    skill:
      character: g1_23
      motions: [{file: cmu_bvh/10_01.bvh, start_s: 4.25, end_s: 5.2, loop: false}]
      task: kick
      kick: {cut_short: 0}
      senses: onboard
      control_hz: 50
      physics_hz: 200
      early_termination: auto
      rewards: {imitation: 0.55, goal: 0.3, smoothness: 0.05, grip: 0.1}
      responses:
        speed_m_s: {target: 6.5, scale: 2.5}
        loft_rad: {target: 0.35, scale: 0.3, weight: 0.5}
        alignment: {target: 0, scale: 0.45}   # a plain kick has no sidespin
      pretrain: {steps: 600, loads: true}
      exploration_rad: 0.15
      least_exploration_rad: 0.08
      retry_failures: 0.3
      first_frame_starts: 0.5
      randomisation: {push_newtons: 10, gain_scale: [0.9, 1.1], friction: [0.7, 1.2]}
      exam_interval: 200000
      target: {survival: 0.99, success: 0.99}

# A humanoid that curls a free kick round a wall, to the left or the right as it is told.
#   mlagents-learn configs/free_kick.yaml --run-id free_kick
# More: docs/free-kick.md.
behaviors:
  FreeKicker:
    trainer_type: ppo
    max_steps: 2000000
    time_horizon: 8
    hyperparameters:
      {buffer_size: 4096, target_kl: 0.05, lambd: 0.9, advantage_clip: 4, settling_share: 0.2}
    reward_signals: {extrinsic: {gamma: 0.98}}
    skill:
      motions: [kick]
      task: free_kick
      kick:
        foot: right_foot
        moment_s: 1.55
        spot_m: [1.28, 0]
        patch_m: [0.06, 0.0475, -0.018]
        moved_m: 0.03
        cut_short: 0.75
        both_feet: true
      control_hz: 60
      physics_hz: 120
      strength: 2
      damping: 0.5
      foresight: true
      tolerance: auto
      pretrain: {steps: 500, loads: true}
      rewards: {imitation: 0.55, goal: 0.3, smoothness: 0.05, grip: 0.1}
      imitation: {heading: 0.1}
      responses:
        patch_m: {target: 0, scale: 0.1, weight: 0.7}
        under_rad: {target: 0.42, scale: 0.45, weight: 2}
        spin_rad_s: {target: 25, scale: 18}
        speed_m_s: {target: 17, scale: 5, weight: 2}
        loft_rad: {target: 0.42, scale: 0.22, weight: 2}
        bearing_rad: {target: -0.245, scale: 0.1, weight: 3}
      exploration_rad: 0.1
      least_exploration_rad: 0.04
      first_frame_starts: 0.1
      retry_failures: 0.2
      randomisation: {push_newtons: 20, gain_scale: [0.9, 1.1], friction: [0.8, 1.2]}
      exam_interval: 500000
      target: null

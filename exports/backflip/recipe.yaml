# A humanoid that does standing backflips, one after another.
#   mlagents-learn configs/backflip.yaml --run-id backflip
# For a flip of your own, use imitate.yaml with --clip FILE. Every key: docs/config.md.
behaviors:
  Flipper:
    trainer_type: ppo
    max_steps: 2500000             # a limit; training stops once the target below is met
    hyperparameters: {target_kl: 0.05}
    reward_signals: {extrinsic: {gamma: 0.97}}
    skill:
      motions: [backflip]          # keyframed: docs/keyframes.md
      strength: 2
      damping: 0.5
      exploration_rad: 0.2
      early_termination: auto
      tolerance: auto
      timing: adaptive
      foresight: true
      retry_failures: 0.5
      first_frame_starts: 0.25
      rewards: {pace: 0.08}
      imitation: {momentum: 0.23, heading: 0.2}
      randomisation: {push_newtons: 100, gain_scale: [0.5, 1.2], ramp: true}
      exam_interval: 250000
      target:
        min_steps: 1500000         # it lands long before; this is for other engines' physics
        survival: 0.99
        pose_error_cm: 5

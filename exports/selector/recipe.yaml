# One brain with four skills. The game says which comes next.
#   mlagents-learn configs/selector.yaml --run-id selector
# Give --clip for each skill of your own. More: docs/many-skills.md.
behaviors:
  Selector:
    trainer_type: ppo
    max_steps: 4000000             # a limit; training stops once the target below is met
    hyperparameters: {target_kl: 0.05}
    network_settings: {hidden_units: [192, 128]}
    reward_signals: {extrinsic: {gamma: 0.97}}
    skill:
      motions: [jump, strike, throw, backflip]   # each ends in the pose that the others start in
      task: select
      episode_seconds: 30
      strength: 2
      damping: 0.5
      exploration_rad: 0.18
      early_termination: auto
      tolerance: auto
      timing: adaptive
      foresight: true
      retry_failures: 0.5
      rewards: {pace: 0.08}
      imitation: {momentum: 0.23, heading: 0.2}
      randomisation: {push_newtons: 100, ramp: true}
      exam_interval: 250000
      target:
        min_steps: 1250000
        survival: 0.99

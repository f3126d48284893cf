# A coach that has the player dribble in and score.
#   mlagents-learn configs/basketball_scoring.yaml --run-id basketball_scoring
# More: docs/basketball.md.
behaviors:
  Coach:
    trainer_type: ppo
    max_steps: 2000000             # a limit; training stops once the target below is met
    time_horizon: 8                # these two count decisions
    hyperparameters:
      {buffer_size: 2048, batch_size: 256, num_epoch: 6, beta: 0.01, target_kl: 0.02, lambd: 0.9}
    network_settings: {hidden_units: [64, 64]}
    reward_signals: {extrinsic: {gamma: 0.99}}
    skill:
      task: basketball_scoring
      coach:
        skills_from: exports/basketball
        choices: [dribble_forward, dribble_left, dribble_right, high_layup]
        aim_m: [0.12, 0.12]        # this player throws a little short, and to the right
        shoot_from_m: 4.3
      pretrain: {steps: 3000}      # first copy a rule for the run-up
      episode_seconds: 15
      rewards: {goal: 1, imitation: 0, smoothness: 0, grip: 0}
      randomisation: null
      exam_interval: 250000
      target: {survival: null, success: 0.96}

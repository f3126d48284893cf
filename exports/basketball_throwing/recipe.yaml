# A coach that has the player pick the ball up and throw it high.
#   mlagents-learn configs/basketball_throwing.yaml --run-id basketball_throwing
# More: docs/basketball.md.
behaviors:
  Coach:
    trainer_type: ppo
    max_steps: 400000             # a limit; training stops once the target below is met
    time_horizon: 8                # these two count decisions
    hyperparameters: {buffer_size: 2048, batch_size: 256, num_epoch: 6, beta: 0.01, target_kl: 0.02}
    network_settings: {hidden_units: [64, 64]}
    reward_signals: {extrinsic: {gamma: 0.97}}
    skill:
      task: basketball_throwing
      coach:
        skills_from: exports/basketball
      episode_seconds: 12
      rewards: {goal: 1, imitation: 0, smoothness: 0, grip: 0}
      randomisation: null
      exam_interval: 50000
      target: {survival: null, success: 0.96}

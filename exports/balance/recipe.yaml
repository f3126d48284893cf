# A humanoid that stands at ease, and keeps its feet when nudged.
#   mlagents-learn configs/balance.yaml --run-id balance
# Every key: docs/config.md.
behaviors:
  Balancer:
    trainer_type: ppo
    max_steps: 1400000             # a limit; training stops once the target below is met
    hyperparameters: {target_kl: 0.01}   # small steps: the teacher leaves little to learn
    skill:
      character: humanoid          # built in, or a file
      motions: [stand]
      task: imitate
      rewards: {imitation: 0.5, balance: 0.3, goal: 0.05, smoothness: 0.05, grip: 0.1}
      exploration_rad: 0.06
      pretrain: {steps: 100}
      # Standing still, PhysX's drives act far softer than MuJoCo's. The exam cannot see that,
      # so it waits until the soft ones have been learned.
      randomisation: {push_newtons: 120, gain_scale: [0.3, 1.2]}
      exam_interval: 350000
      target:                      # met while being nudged every 4 s
        push_newtons: 100
        survival: 0.99
        pose_error_cm: 2

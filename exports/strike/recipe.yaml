# A humanoid that punches whatever it is pointed at.
#   mlagents-learn configs/strike.yaml --run-id strike
# Give --clip for a strike of your own. More: docs/tasks.md.
behaviors:
  Striker:
    trainer_type: ppo
    max_steps: 2000000             # a limit; training stops once the target below is met
    hyperparameters: {target_kl: 0.05}
    reward_signals: {extrinsic: {gamma: 0.97}}
    skill:
      motions: [strike]
      task: strike
      strike: {limbs: [right_hand]}
      strength: 2
      damping: 0.5
      foresight: true
      tolerance: auto
      pretrain: {steps: 200}
      rewards: {imitation: 0.55, goal: 0.3, smoothness: 0.05, grip: 0.1}
      imitation: {heading: 0.1}
      randomisation: {push_newtons: 100}
      exam_interval: 200000
      target:
        min_steps: 600000
        survival: 0.99
        success: 0.995

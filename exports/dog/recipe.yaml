# DeepMimic's dog, pacing. The body and the motion are by Xue Bin Peng and co-authors.
#   mlagents-learn configs/dog.yaml --run-id dog
# Both are downloaded on first use. Every key: docs/config.md.
behaviors:
  Dog:
    trainer_type: ppo
    max_steps: 1200000             # a limit; training stops once the target below is met
    skill:
      character: deepmimic/characters/dog3d.txt
      motions: [deepmimic/motions/dog3d_pace.txt]
      strength: 1.5
      damping: 0.5
      timing: adaptive
      foresight: true
      rewards: {pace: 0.08}
      exploration_rad: 0.1
      pretrain: {steps: 200}
      randomisation: {push_m_s2: 1.43}
      exam_interval: 200000
      target:
        min_steps: 600000
        survival: 0.99
        pose_error_cm: 3

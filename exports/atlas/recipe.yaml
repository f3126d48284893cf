# A robot of 170 kg that takes the humanoid's walk.
#   mlagents-learn configs/atlas.yaml --run-id atlas
# For any other human clip, use imitate.yaml with --character atlas. Every key: docs/config.md.
behaviors:
  Atlas:
    trainer_type: ppo
    max_steps: 1000000             # a limit; training stops once the target below is met
    skill:
      character: atlas
      motions: [walk]
      timing: adaptive
      rewards: {pace: 0.05}
      pretrain: {steps: 200}
      exam_interval: 250000
      target:                      # met while being shoved every 4 s
        min_steps: 500000
        push_newtons: 300
        survival: 0.95
        pose_error_cm: 3

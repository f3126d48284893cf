# A dragon that walks on four legs, and moves its wings, neck and tail.
#   mlagents-learn configs/dragon.yaml --run-id dragon
# Every key: docs/config.md.
behaviors:
  Dragon:
    trainer_type: ppo
    max_steps: 600000              # a limit; training stops once the target below is met
    skill:
      character: dragon
      motions: [dragon_walk]       # keyframed: docs/keyframes.md
      timing: adaptive
      rewards: {pace: 0.05}
      exploration_rad: 0.05        # along a tail, the noise of every joint adds up
      exam_interval: 200000
      target:                      # met while being shoved every 4 s
        min_steps: 200000
        push_newtons: 100
        survival: 0.95
        pose_error_cm: 4

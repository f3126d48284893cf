# A T-Rex that walks on two legs, with its tail for balance.
#   mlagents-learn configs/trex.yaml --run-id trex
# Every key: docs/config.md.
behaviors:
  Trex:
    trainer_type: ppo
    max_steps: 1200000             # a limit; training stops once the target below is met
    skill:
      character: trex
      motions: [trex_walk]         # keyframed: docs/keyframes.md
      timing: adaptive
      rewards: {pace: 0.05}
      exploration_rad: 0.05        # along a tail, the noise of every joint adds up
      exam_interval: 200000
      target:                      # met while being shoved every 4 s
        min_steps: 400000
        push_newtons: 100
        survival: 0.95
        pose_error_cm: 3.5

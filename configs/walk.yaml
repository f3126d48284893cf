# A humanoid that walks to a goal, follows it as it moves, and recovers from a shove.
#   mlagents-learn configs/walk.yaml --run-id walk
# Add --clip FILE to walk in the style of your own walk cycle. Every key: docs/config.md.
behaviors:
  Walker:
    trainer_type: ppo
    max_steps: 3000000             # a limit; training stops once the target below is met
    # So many speeds and turns to learn that each update looks further, and at more, than usual.
    time_horizon: 8
    hyperparameters:               # few and large steps, since learning holds the physics up
      buffer_size: 16384
      batch_size: 2048
      num_epoch: 1
      whitening: true              # with which one pass learns more than two without
      learning_rate: 0.001
      target_kl: 0.045
      advantage_clip: 3
      crowds: 2                    # one half thinks while the other's physics runs
    reward_signals: {extrinsic: {gamma: 0.965}}
    skill:
      character: humanoid          # built in, or a file
      motions: [walk]              # one walk cycle, from which the control rig makes every step
      task: chase
      rewards: {imitation: 0.6, balance: 0.05, goal: 0.15, smoothness: 0.05, grip: 0.22}
      reference_state_init: true   # start episodes anywhere in the walk
      early_termination: true      # end them at a fall
      pretrain: {steps: 200}       # first copy a simple balancing teacher
      randomisation: {push_newtons: 250}
      exam_interval: 325000
      target:                      # met while being shoved every 4 s
        min_steps: 650000          # sooner, the full exam is often failed, and only costs time
        push_newtons: 150
        survival: 0.93
        success: 0.95
        pose_error_cm: 3
        foot_slip_cm_s: 7

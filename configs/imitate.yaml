# Learns the clip that it is given, with no edits: from a walk to a backflip.
#   mlagents-learn configs/imitate.yaml --run-id mine --clip my_run.bvh
# Give --clip several times, and the game chooses among them. Every key: docs/config.md.
behaviors:
  Imitator:
    trainer_type: ppo
    max_steps: 5000000             # a limit; training stops once the target below is met
    hyperparameters: {target_kl: 0.05}
    reward_signals: {extrinsic: {gamma: 0.97}}
    skill:
      character: humanoid          # built in, or a file
      motions: [walk]              # --clip replaces this
      task: imitate
      # Each `auto` is worked out from the clip, and takes a number too.
      strength: auto               # from 1 to 2
      exploration_rad: auto
      early_termination: auto
      tolerance: auto
      pretrain: {steps: auto}
      damping: 0.5                 # looser joints keep up with quick moves
      timing: adaptive             # the brain may run ahead of the clip, or fall behind it
      foresight: true              # it sees its own spin, and what the clip is about to do
      retry_failures: 0.5          # half of all falls start again just before the hard part
      rewards: {pace: 0.08}
      imitation: {momentum: 0.23, heading: 0.2}
      randomisation:
        push_m_s2: 1.43            # 100 N on the humanoid, and in proportion on other bodies
        ramp: true
      exam_interval: 100000
      target:
        survival: 0.99
        pose_error_cm: auto

# Follows a stick with no control rig: each step is rewarded for the clip that it is most like.
#   mlagents-learn configs/multi_clip.yaml --run-id multi
# Give --clip for each loop of your own, all starting on the same foot. More: docs/many-skills.md.
behaviors:
  Walker:
    trainer_type: ppo
    max_steps: 800000
    hyperparameters: {target_kl: 0.05}
    skill:
      motions: [walk, walk_left, walk_right]
      task: heading
      best_of_clips: true
      strength: 2
      damping: 0.5
      rewards: {imitation: 0.6, goal: 0.2, smoothness: 0.05, grip: 0.15}
      imitation: {heading: 0.2}
      pretrain: {steps: 200}
      randomisation: {push_newtons: 100}
      exam_interval: 200000
      target: false

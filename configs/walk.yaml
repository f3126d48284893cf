behaviors:
  Walker:
    trainer_type: ppo
    skill:
      character: humanoid
      motions: [walk]
      task: chase

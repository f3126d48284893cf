# The stand-in scene Aim, which has mixed actions, in its second lesson.
behaviors:
  Aim:
    max_steps: 96
    hyperparameters: {buffer_size: 32, batch_size: 16}
    network_settings: {hidden_units: 8, normalize: true}
environment_parameters:
  prize:
    curriculum:
      - name: Small
        value: 1
        completion_criteria: {behavior: Aim, measure: progress, threshold: 0.3}
      - {name: Large, value: 2}

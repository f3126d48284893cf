# For idle_editor.py: the baseline of docs/speed.md. ML-Agents' own trainer takes this file too.
behaviors:
  Idle:
    trainer_type: ppo
    hyperparameters: {batch_size: 2048, buffer_size: 20480}
    network_settings: {normalize: true, hidden_units: 256, num_layers: 3}
    summary_freq: 20480            # so that one update falls between two summaries
    max_steps: 103000

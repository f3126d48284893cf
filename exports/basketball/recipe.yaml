# A player with ten ball skills, most from BallPlay-M's captures. The game names the skill.
#   mlagents-learn configs/basketball.yaml --run-id basketball
# More: docs/basketball.md.
checkpoint_settings:
  initialize_from: exports/dribble  # it starts from a brain that runs with a ball
behaviors:
  Player:
    trainer_type: ppo
    max_steps: 29000000
    time_horizon: 8
    hyperparameters:
      {buffer_size: 8192, target_kl: 0.04, settling_share: 0.06, advantage_clip: 4, lambd: 0.85}
    network_settings: {hidden_units: [256, 128]}
    reward_signals: {extrinsic: {gamma: 0.975}}
    skill:
      character: player
      clips: {loop: false}
      motions:
        # The dribbles are Footwork's own. `loop: null` undoes the line above.
        - {file: dribble, loop: null}
        - {file: dribble_left, loop: null}
        - {file: dribble_right, loop: null}
        - {file: ballplay_m/motions/shot_style1/005_014pickle_shot_001.pt, skill: shot}
        - {file: ballplay_m/motions/layup/031_015pickle_layup_001_001.pt, skill: layup}
        # The captured throws peak below a real rim.
        - {file: ballplay_m/motions/layup/031_015pickle_layup_001_001.pt, skill: high_layup, apex_m: 3.55}
        - {file: ballplay_m/motions/pass/004_016pickle_pass_001.pt, skill: pass}
        - {file: ballplay_m/motions/catch/003_008pickle_catch_012.pt, skill: catch}
        - {file: ballplay_m/motions/pick_40/001_009pickle_pick_003.pt, skill: gather}
        - {file: ballplay_m/motions/pick_40/001_007pickle_pick_000.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_007pickle_pick_004.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_007pickle_pick_005.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_007pickle_pick_006.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_007pickle_pick_007.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_007pickle_pick_008.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_007pickle_pick_009.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_007pickle_pick_010.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_007pickle_pick_011.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_007pickle_pick_012.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_007pickle_pick_013.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_007pickle_pick_014.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_007pickle_pick_015.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_007pickle_pick_016.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_007pickle_pick_017.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_007pickle_pick_018.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_007pickle_pick_019.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_007pickle_pick_020.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_007pickle_pick_021.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_008pickle_pick_000.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_008pickle_pick_001.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_008pickle_pick_002.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_008pickle_pick_003.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_008pickle_pick_004.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_008pickle_pick_005.pt, skill: pick_up}
        - {file: ballplay_m/motions/pick_40/001_008pickle_pick_006.pt, skill: pick_up}
      task: basketball
      physics_hz: 120
      episode_seconds: 10.5
      strength: 2
      damping: 0.5
      foresight: true
      combine_rewards: product
      rewards:
        {imitation: 0.45, goal: 0.1, ball: 0.14, relative: 0.12, contact: 0.1, smoothness: 0.05, grip: 0.08}
      exploration_rad: 0.08
      least_exploration_rad: 0.06
      early_termination: auto
      tolerance: auto
      retry_failures: 0.6
      first_frame_starts: 0.35
      randomisation: {push_newtons: 20, gain_scale: [0.9, 1.1], friction: [0.8, 1.2]}
      exam_interval: 2000000
      target: null

format_version: 1
default_settings: null
behaviors:
  Old:
    trainer_type: ppo
    hyperparameters:
      batch_size: 16
      buffer_size: 32
      learning_rate: 0.0005
      beta: 0.0
      epsilon: 0.2
      lambd: 0.8
      num_epoch: 4
      shared_critic: false
      learning_rate_schedule: adaptive
      target_kl: 0.03
      settling_share: 0.0
      advantage_clip: 2.0
      crowds: 2
      beta_schedule: constant
      epsilon_schedule: constant
    network_settings:
      normalize: true
      hidden_units:
      - 8
      num_layers: null
      vis_encode_type: simple
      goal_conditioning_type: hyper
      deterministic: false
      memory: null
    reward_signals:
      extrinsic:
        gamma: 0.95
        strength: 1.0
        network_settings: null
      curiosity: null
      gail: null
      rnd: null
    max_steps: 64
    time_horizon: 8
    summary_freq: 50000
    checkpoint_interval: 250000
    keep_checkpoints: 5
    even_checkpoints: false
    init_path: null
    threaded: false
    self_play: null
    behavioral_cloning: null
    skill:
      character: humanoid
      height_m: null
      strength: 1.0
      damping: 1.0
      self_collision: null
      motions:
      - stand
      clips:
        take: null
        start_s: 0.0
        end_s: null
        mirror: false
        speed: 1.0
        loop: null
        in_place: null
        bones: {}
        ball: null
      task: imitate
      chase:
        speed_m_s: null
      heading:
        speed_m_s: null
      strike:
        limbs: []
        moment_s: null
        aim: true
        bearing_rad:
        - -1.0
        - 1.0
        distance_m:
        - 0.6
        - 0.8
        height_m:
        - 0.8
        - 1.25
      throw:
        hand: null
        release_s: null
        aim: true
        bearing_rad:
        - 0.7
        - 0.9
        distance_m:
        - 2.5
        - 3.5
        height_m:
        - 1.0
        - 1.25
        ball_radius_m: 0.037
        ball_mass_kg: 0.145
      kick:
        foot: null
        moment_s: null
        spot_m: null
        patch_m: null
        moved_m: 0.05
        cut_short: 0.5
        both_feet: false
        ball:
          radius_m: 0.109
          mass_kg: 0.43
          inertia_share: 0.6666666666666666
          restitution: 0.6
          friction: 0.6
          grip: 0.6
          rolling_m_s2: 0.7
          drag: 1.0
          lift: 1.0
          body_restitution: 0.6
      ball:
        radius_m: 0.12
        mass_kg: 0.62
        inertia_share: 0.6666666666666666
        restitution: 0.77
        friction: 0.8
        grip: 1.2
        rolling_m_s2: 0.15
      drills: []
      coach: null
      terrain: null
      scene: null
      heightmap: null
      loose_props: 0
      football: null
      engine: mujoco
      editor_characters: 128
      control_hz: 30
      physics_hz: 60
      scoring_physics_hz: null
      episode_seconds: 1.0
      actions: residual
      timing: fixed
      foresight: false
      senses: everything
      exploration_rad: 0.12
      least_exploration_rad: 0.0
      tolerance: fixed
      rewards:
        imitation: 0.65
        balance: 0.0
        goal: 0.15
        smoothness: 0.05
        grip: 0.15
        pace: 0.0
        style: 0.0
        ball: 0.0
        relative: 0.0
        contact: 0.0
      responses: {}
      evolve: null
      imitation:
        pose: 0.2
        velocity: 0.1
        hands_and_feet: 0.3
        centre_of_mass: 0.2
        root: 0.2
        momentum: 0.0
        heading: 0.0
      style:
        hidden_units:
        - 128
        - 64
        learning_rate: 0.001
        gradient_penalty: 5.0
      best_of_clips: false
      combine_rewards: sum
      symmetry: true
      reference_state_init: true
      retry_failures: 0.0
      first_frame_starts: 0.0
      early_termination: true
      randomisation:
        gain_scale:
        - 0.7
        - 1.2
        friction:
        - 0.6
        - 1.2
        push_m_s2: 2.142857142857143
        push_newtons: null
        target_noise_rad: 0.01
        loose_props: 0
        ramp: false
      pretrain: null
      target:
        survival: 0.99
        success: null
        pose_error_cm: null
        foot_slip_cm_s: null
        push_newtons: 0.0
        min_steps: 0
      exam_interval: 150000
env_settings:
  env_path: null
  env_args: null
  base_port: 5005
  editor_port: null
  attach: false
  no_view: true
  view_port: 8765
  num_envs: 1
  num_areas: 1
  seed: 1
  timeout_wait: null
  max_lifetime_restarts: 10
  restarts_rate_limit_n: 1
  restarts_rate_limit_period_s: 60
engine_settings:
  width: 84
  height: 84
  quality_level: 5
  time_scale: 20.0
  target_frame_rate: -1
  capture_frame_rate: 60
  no_graphics: false
  no_graphics_monitor: false
checkpoint_settings:
  run_id: run
  results_dir: .
  initialize_from: null
  inference: false
  train_model: false
torch_settings:
  device: null
environment_parameters: null
debug: false
choices:
- source: --seed 1
  key:
  - env_settings
  - seed
  value: 1
  in_file: null

# The humanoid with wrists and cupped hands, for skills with a ball. See humanoid.yaml for the rest.
# Each hand is rigid. Its four fingers touch a basketball 42 degrees out from the palm's middle, so
# that a push centres the ball, and two hands cage it.
format_version: 1
name: player
feet: [left_foot, right_foot]
hands: [left_hand, right_hand]
head: head
added_inertia_kg_m2: 0.02
self_collision: false
palms:
  - {point_m: [0, -0.013, -0.075], normal: [0, -1, 0]}
  - {point_m: [0, 0.013, -0.075], normal: [0, 1, 0]}
bodies:
  - name: pelvis
    mass_kg: 11.0
    shapes:
      - {kind: capsule, from_m: [0, -0.05, 0.06], to_m: [0, 0.05, 0.06], radius_m: 0.105}
  - name: chest
    parent: pelvis
    position_m: [0, 0, 0.17]
    mass_kg: 19.4
    shapes:
      - {kind: capsule, from_m: [0, -0.03, 0.05], to_m: [0, 0.03, 0.05], radius_m: 0.1}
      - {kind: capsule, from_m: [0, -0.05, 0.235], to_m: [0, 0.05, 0.235], radius_m: 0.11}
    joint:
      kind: ball
      range_deg: [[-35, 35], [-30, 75], [-45, 45]]
      stiffness_nm_rad: 1680
      damping_nms_rad: 168
      torque_limit_nm: 336
  - name: head
    parent: chest
    position_m: [0, 0, 0.39]
    mass_kg: 5.0
    shapes:
      - {kind: capsule, from_m: [0.01, 0, 0.125], to_m: [0.01, 0, 0.17], radius_m: 0.09}
    joint:
      kind: ball
      range_deg: [[-40, 40], [-55, 55], [-70, 70]]
      stiffness_nm_rad: 170
      damping_nms_rad: 17
      torque_limit_nm: 84
  - name: left_thigh
    parent: pelvis
    position_m: [0, 0.09, 0]
    mass_kg: 9.0
    shapes:
      - {kind: capsule, from_m: [0, 0, -0.07], to_m: [0, 0, -0.36], radius_m: 0.064}
    joint:
      kind: ball
      range_deg: [[-30, 50], [-125, 35], [-45, 45]]
      stiffness_nm_rad: 840
      damping_nms_rad: 84
      torque_limit_nm: 336
  - name: left_shin
    parent: left_thigh
    position_m: [0, 0, -0.43]
    mass_kg: 3.3
    shapes:
      - {kind: capsule, from_m: [0, 0, -0.04], to_m: [0, 0, -0.36], radius_m: 0.047}
    joint:
      kind: hinge
      axis: [0, 1, 0]
      range_deg: [[-5, 150]]
      stiffness_nm_rad: 840
      damping_nms_rad: 84
      torque_limit_nm: 252
  - name: left_foot
    parent: left_shin
    position_m: [0, 0, -0.425]
    mass_kg: 1.1
    shapes:
      - {kind: box, centre_m: [0.055, 0, -0.045], size_m: [0.24, 0.095, 0.06]}
    joint:
      kind: ball
      range_deg: [[-30, 30], [-35, 55], [-30, 30]]
      stiffness_nm_rad: 670
      damping_nms_rad: 67
      torque_limit_nm: 151
  - name: right_thigh
    parent: pelvis
    position_m: [0, -0.09, 0]
    mass_kg: 9.0
    shapes:
      - {kind: capsule, from_m: [0, 0, -0.07], to_m: [0, 0, -0.36], radius_m: 0.064}
    joint:
      kind: ball
      range_deg: [[-50, 30], [-125, 35], [-45, 45]]
      stiffness_nm_rad: 840
      damping_nms_rad: 84
      torque_limit_nm: 336
  - name: right_shin
    parent: right_thigh
    position_m: [0, 0, -0.43]
    mass_kg: 3.3
    shapes:
      - {kind: capsule, from_m: [0, 0, -0.04], to_m: [0, 0, -0.36], radius_m: 0.047}
    joint:
      kind: hinge
      axis: [0, 1, 0]
      range_deg: [[-5, 150]]
      stiffness_nm_rad: 840
      damping_nms_rad: 84
      torque_limit_nm: 252
  - name: right_foot
    parent: right_shin
    position_m: [0, 0, -0.425]
    mass_kg: 1.1
    shapes:
      - {kind: box, centre_m: [0.055, 0, -0.045], size_m: [0.24, 0.095, 0.06]}
    joint:
      kind: ball
      range_deg: [[-30, 30], [-35, 55], [-30, 30]]
      stiffness_nm_rad: 670
      damping_nms_rad: 67
      torque_limit_nm: 151
  - name: left_upper_arm
    parent: chest
    position_m: [0, 0.2, 0.32]
    mass_kg: 2.1
    shapes:
      - {kind: capsule, from_m: [0, 0, -0.02], to_m: [0, 0, -0.26], radius_m: 0.043}
    joint:
      kind: ball
      range_deg: [[-45, 170], [-170, 60], [-90, 90]]
      stiffness_nm_rad: 670
      damping_nms_rad: 47
      torque_limit_nm: 168
  - name: left_forearm
    parent: left_upper_arm
    position_m: [0, 0, -0.3]
    mass_kg: 1.3
    shapes:
      - {kind: capsule, from_m: [0, 0, -0.03], to_m: [0, 0, -0.22], radius_m: 0.036}
    joint:
      kind: hinge
      axis: [0, 1, 0]
      range_deg: [[-150, 3]]
      stiffness_nm_rad: 500
      damping_nms_rad: 35
      torque_limit_nm: 101
  - name: left_hand
    parent: left_forearm
    position_m: [0, 0, -0.26]
    mass_kg: 0.5
    shapes:
      - {kind: box, centre_m: [0, 0.004, -0.055], size_m: [0.08, 0.026, 0.1]}
      - {kind: capsule, from_m: [0.018, 0.006, -0.1062], to_m: [0.0438, -0.0356, -0.1509], radius_m: 0.011}
      - {kind: capsule, from_m: [-0.018, 0.006, -0.1062], to_m: [-0.0438, -0.0356, -0.1509], radius_m: 0.011}
      - {kind: capsule, from_m: [0.0305, 0.006, -0.0559], to_m: [0.0743, -0.0356, -0.0285], radius_m: 0.011}
      - {kind: capsule, from_m: [-0.0305, 0.006, -0.0559], to_m: [-0.0743, -0.0356, -0.0285], radius_m: 0.011}
    joint:
      kind: ball
      range_deg: [[-70, 90], [-40, 40], [-110, 110]]
      stiffness_nm_rad: 150
      damping_nms_rad: 10
      torque_limit_nm: 20
  - name: right_upper_arm
    parent: chest
    position_m: [0, -0.2, 0.32]
    mass_kg: 2.1
    shapes:
      - {kind: capsule, from_m: [0, 0, -0.02], to_m: [0, 0, -0.26], radius_m: 0.043}
    joint:
      kind: ball
      range_deg: [[-170, 45], [-170, 60], [-90, 90]]
      stiffness_nm_rad: 670
      damping_nms_rad: 47
      torque_limit_nm: 168
  - name: right_forearm
    parent: right_upper_arm
    position_m: [0, 0, -0.3]
    mass_kg: 1.3
    shapes:
      - {kind: capsule, from_m: [0, 0, -0.03], to_m: [0, 0, -0.22], radius_m: 0.036}
    joint:
      kind: hinge
      axis: [0, 1, 0]
      range_deg: [[-150, 3]]
      stiffness_nm_rad: 500
      damping_nms_rad: 35
      torque_limit_nm: 101
  - name: right_hand
    parent: right_forearm
    position_m: [0, 0, -0.26]
    mass_kg: 0.5
    shapes:
      - {kind: box, centre_m: [0, -0.004, -0.055], size_m: [0.08, 0.026, 0.1]}
      - {kind: capsule, from_m: [0.018, -0.006, -0.1062], to_m: [0.0438, 0.0356, -0.1509], radius_m: 0.011}
      - {kind: capsule, from_m: [-0.018, -0.006, -0.1062], to_m: [-0.0438, 0.0356, -0.1509], radius_m: 0.011}
      - {kind: capsule, from_m: [0.0305, -0.006, -0.0559], to_m: [0.0743, 0.0356, -0.0285], radius_m: 0.011}
      - {kind: capsule, from_m: [-0.0305, -0.006, -0.0559], to_m: [-0.0743, 0.0356, -0.0285], radius_m: 0.011}
    joint:
      kind: ball
      range_deg: [[-90, 70], [-40, 40], [-110, 110]]
      stiffness_nm_rad: 150
      damping_nms_rad: 10
      torque_limit_nm: 20

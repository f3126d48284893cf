# An adult of 1.75 m and 70 kg. X is forward, Y left, Z up; the rest pose has the arms down.
# A ball joint's ranges are about X (sideways), Y (negative swings a limb forward) and Z (twist).
# Torque limits and gains are DeepMimic's, times (70 kg x 1.75 m) / (45 kg x 1.62 m).
format_version: 1
name: humanoid
feet: [left_foot, right_foot]
hands: [left_hand, right_hand]
head: head
added_inertia_kg_m2: 0.02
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
      damping_nms_rad: 67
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
      damping_nms_rad: 50
      torque_limit_nm: 101
  - name: left_hand
    parent: left_forearm
    position_m: [0, 0, -0.26]
    mass_kg: 0.5
    shapes:
      - {kind: sphere, centre_m: [0, 0, -0.04], radius_m: 0.043}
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
      damping_nms_rad: 67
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
      damping_nms_rad: 50
      torque_limit_nm: 101
  - name: right_hand
    parent: right_forearm
    position_m: [0, 0, -0.26]
    mass_kg: 0.5
    shapes:
      - {kind: sphere, centre_m: [0, 0, -0.04], radius_m: 0.043}

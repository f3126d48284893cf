# A heavy robot of 1.82 m and 169.8 kg, with the humanoid's names and ranges, so that it takes the
# same clips. Its head and hands are welded on, which leaves 12 links that move.
# Torque limits and gains are DeepMimic's humanoid's, times (169.8 kg x 1.82 m) / (45 kg x 1.62 m).
format_version: 1
name: atlas
feet: [left_foot, right_foot]
hands: [left_hand, right_hand]
head: head
added_inertia_kg_m2: 0.05
bodies:
  - name: pelvis
    mass_kg: 22
    shapes:
      - {kind: box, centre_m: [0, 0, 0.075], size_m: [0.2, 0.3, 0.13]}
      - {kind: capsule, from_m: [0, -0.04, 0], to_m: [0, 0.04, 0], radius_m: 0.07}
  - name: chest
    parent: pelvis
    position_m: [0, 0, 0.18]
    mass_kg: 63
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [0, 0, 0.1], radius_m: 0.095}
      - {kind: box, centre_m: [0.045, 0, 0.3], size_m: [0.23, 0.36, 0.26]}
      - {kind: box, centre_m: [-0.14, 0, 0.28], size_m: [0.14, 0.3, 0.4]}
      - {kind: capsule, from_m: [0, -0.19, 0.345], to_m: [0, 0.19, 0.345], radius_m: 0.06}
    joint:
      kind: ball
      range_deg: [[-35, 35], [-30, 75], [-45, 45]]
      stiffness_nm_rad: 4240
      damping_nms_rad: 424
      torque_limit_nm: 848
  - name: head
    parent: chest
    position_m: [0.04, 0, 0.43]
    mass_kg: 4
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [0, 0, 0.07], radius_m: 0.045}
      - {kind: box, centre_m: [0.02, 0, 0.16], size_m: [0.19, 0.17, 0.17]}
      - {kind: capsule, from_m: [0.11, -0.04, 0.17], to_m: [0.11, 0.04, 0.17], radius_m: 0.035}
  - name: left_thigh
    parent: pelvis
    position_m: [0, 0.115, 0]
    mass_kg: 16
    shapes:
      - {kind: box, centre_m: [0.005, 0, -0.225], size_m: [0.14, 0.135, 0.31]}
      - {kind: sphere, centre_m: [0, 0, -0.01], radius_m: 0.075}
    joint:
      kind: ball
      range_deg: [[-30, 50], [-125, 35], [-45, 45]]
      stiffness_nm_rad: 2120
      damping_nms_rad: 212
      torque_limit_nm: 848
  - name: left_shin
    parent: left_thigh
    position_m: [0, 0, -0.44]
    mass_kg: 9
    shapes:
      - {kind: capsule, from_m: [0, -0.015, 0], to_m: [0, 0.015, 0], radius_m: 0.062}
      - {kind: box, centre_m: [0.005, 0, -0.21], size_m: [0.1, 0.105, 0.3]}
      - {kind: sphere, centre_m: [0, 0, -0.41], radius_m: 0.045}
    joint:
      kind: hinge
      axis: [0, 1, 0]
      range_deg: [[-5, 150]]
      stiffness_nm_rad: 2120
      damping_nms_rad: 212
      torque_limit_nm: 636
  - name: left_foot
    parent: left_shin
    position_m: [0, 0, -0.44]
    mass_kg: 3.2
    shapes:
      - {kind: box, centre_m: [0.055, 0, -0.0525], size_m: [0.28, 0.13, 0.065]}
    joint:
      kind: ball
      range_deg: [[-30, 30], [-35, 55], [-30, 30]]
      stiffness_nm_rad: 1700
      damping_nms_rad: 170
      torque_limit_nm: 382
  - name: right_thigh
    parent: pelvis
    position_m: [0, -0.115, 0]
    mass_kg: 16
    shapes:
      - {kind: box, centre_m: [0.005, 0, -0.225], size_m: [0.14, 0.135, 0.31]}
      - {kind: sphere, centre_m: [0, 0, -0.01], radius_m: 0.075}
    joint:
      kind: ball
      range_deg: [[-50, 30], [-125, 35], [-45, 45]]
      stiffness_nm_rad: 2120
      damping_nms_rad: 212
      torque_limit_nm: 848
  - name: right_shin
    parent: right_thigh
    position_m: [0, 0, -0.44]
    mass_kg: 9
    shapes:
      - {kind: capsule, from_m: [0, 0.015, 0], to_m: [0, -0.015, 0], radius_m: 0.062}
      - {kind: box, centre_m: [0.005, 0, -0.21], size_m: [0.1, 0.105, 0.3]}
      - {kind: sphere, centre_m: [0, 0, -0.41], radius_m: 0.045}
    joint:
      kind: hinge
      axis: [0, 1, 0]
      range_deg: [[-5, 150]]
      stiffness_nm_rad: 2120
      damping_nms_rad: 212
      torque_limit_nm: 636
  - name: right_foot
    parent: right_shin
    position_m: [0, 0, -0.44]
    mass_kg: 3.2
    shapes:
      - {kind: box, centre_m: [0.055, 0, -0.0525], size_m: [0.28, 0.13, 0.065]}
    joint:
      kind: ball
      range_deg: [[-30, 30], [-35, 55], [-30, 30]]
      stiffness_nm_rad: 1700
      damping_nms_rad: 170
      torque_limit_nm: 382
  - name: left_upper_arm
    parent: chest
    position_m: [0, 0.27, 0.345]
    mass_kg: 6.5
    shapes:
      - {kind: sphere, centre_m: [0, 0, 0], radius_m: 0.075}
      - {kind: box, centre_m: [0, 0, -0.17], size_m: [0.095, 0.09, 0.2]}
    joint:
      kind: ball
      range_deg: [[-45, 170], [-170, 60], [-90, 90]]
      stiffness_nm_rad: 1700
      damping_nms_rad: 170
      torque_limit_nm: 424
  - name: left_forearm
    parent: left_upper_arm
    position_m: [0, 0, -0.31]
    mass_kg: 4.2
    shapes:
      - {kind: sphere, centre_m: [0, 0, 0], radius_m: 0.052}
      - {kind: box, centre_m: [0, 0, -0.155], size_m: [0.085, 0.085, 0.21]}
    joint:
      kind: hinge
      axis: [0, 1, 0]
      range_deg: [[-150, 3]]
      stiffness_nm_rad: 1270
      damping_nms_rad: 127
      torque_limit_nm: 254
  - name: left_hand
    parent: left_forearm
    position_m: [0, 0, -0.27]
    mass_kg: 1.5
    shapes:
      - {kind: sphere, centre_m: [0, 0, -0.045], radius_m: 0.056}
  - name: right_upper_arm
    parent: chest
    position_m: [0, -0.27, 0.345]
    mass_kg: 6.5
    shapes:
      - {kind: sphere, centre_m: [0, 0, 0], radius_m: 0.075}
      - {kind: box, centre_m: [0, 0, -0.17], size_m: [0.095, 0.09, 0.2]}
    joint:
      kind: ball
      range_deg: [[-170, 45], [-170, 60], [-90, 90]]
      stiffness_nm_rad: 1700
      damping_nms_rad: 170
      torque_limit_nm: 424
  - name: right_forearm
    parent: right_upper_arm
    position_m: [0, 0, -0.31]
    mass_kg: 4.2
    shapes:
      - {kind: sphere, centre_m: [0, 0, 0], radius_m: 0.052}
      - {kind: box, centre_m: [0, 0, -0.155], size_m: [0.085, 0.085, 0.21]}
    joint:
      kind: hinge
      axis: [0, 1, 0]
      range_deg: [[-150, 3]]
      stiffness_nm_rad: 1270
      damping_nms_rad: 127
      torque_limit_nm: 254
  - name: right_hand
    parent: right_forearm
    position_m: [0, 0, -0.27]
    mass_kg: 1.5
    shapes:
      - {kind: sphere, centre_m: [0, 0, -0.045], radius_m: 0.056}

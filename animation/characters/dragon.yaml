# A dragon of 1.83 m and 72.5 kg, with four legs, a long neck and tail, and two jointed wings.
# Outside the legs, a joint sags by 1.5 degrees at most under what it holds up.
format_version: 1
name: dragon
feet: [left_hind_foot, right_hind_foot, left_front_foot, right_front_foot]
head: head
added_inertia_kg_m2: 0.02
self_collision: false
bodies:
  - name: pelvis
    mass_kg: 16.45
    shapes:
      - {kind: capsule, from_m: [-0.03, 0, 0.08], to_m: [0.4, 0, 0.08], radius_m: 0.19}
      - {kind: capsule, from_m: [0, 0, 0.25], to_m: [-0.05, 0, 0.32], radius_m: 0.02}
      - {kind: capsule, from_m: [0.17, 0, 0.25], to_m: [0.12, 0, 0.32], radius_m: 0.02}
      - {kind: capsule, from_m: [0.34, 0, 0.25], to_m: [0.29, 0, 0.32], radius_m: 0.02}
  - name: chest
    parent: pelvis
    position_m: [0.5, 0, 0.08]
    mass_kg: 16
    shapes:
      - {kind: capsule, from_m: [0.1, 0, 0], to_m: [0.34, 0, 0.02], radius_m: 0.23}
      - {kind: capsule, from_m: [0.02, 0, 0.2], to_m: [-0.03, 0, 0.27], radius_m: 0.02}
      - {kind: capsule, from_m: [0.2, 0, 0.22], to_m: [0.15, 0, 0.29], radius_m: 0.02}
    joint:
      kind: ball
      range_deg: [[-20, 20], [-20, 20], [-25, 25]]
      stiffness_nm_rad: 4500
      damping_nms_rad: 270
      torque_limit_nm: 900
  - name: neck_1
    parent: chest
    position_m: [0.48, 0, 0.1]
    mass_kg: 2.4
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [0.15, 0, 0.18], radius_m: 0.125}
    joint:
      kind: ball
      range_deg: [[-20, 20], [-30, 30], [-30, 30]]
      stiffness_nm_rad: 550
      damping_nms_rad: 33
      torque_limit_nm: 110
  - name: neck_2
    parent: neck_1
    position_m: [0.15, 0, 0.18]
    mass_kg: 1.6
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [0.06, 0, 0.25], radius_m: 0.095}
    joint:
      kind: ball
      range_deg: [[-20, 20], [-30, 30], [-30, 30]]
      stiffness_nm_rad: 220
      damping_nms_rad: 13
      torque_limit_nm: 44
  - name: neck_3
    parent: neck_2
    position_m: [0.06, 0, 0.25]
    mass_kg: 1.1
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [0.08, 0, 0.22], radius_m: 0.078}
    joint:
      kind: ball
      range_deg: [[-20, 20], [-30, 30], [-30, 30]]
      stiffness_nm_rad: 140
      damping_nms_rad: 8.4
      torque_limit_nm: 28
  - name: head
    parent: neck_3
    position_m: [0.08, 0, 0.22]
    mass_kg: 1.8
    shapes:
      - {kind: capsule, from_m: [0.02, 0, 0.03], to_m: [0.09, 0, 0.03], radius_m: 0.1}
      - {kind: capsule, from_m: [0.12, 0, 0.02], to_m: [0.32, 0, -0.02], radius_m: 0.06}
      - {kind: capsule, from_m: [0.06, 0, -0.055], to_m: [0.28, 0, -0.095], radius_m: 0.034}
      - {kind: capsule, from_m: [0, 0.05, 0.1], to_m: [-0.17, 0.09, 0.2], radius_m: 0.02}
      - {kind: capsule, from_m: [0, -0.05, 0.1], to_m: [-0.17, -0.09, 0.2], radius_m: 0.02}
    joint:
      kind: ball
      range_deg: [[-25, 25], [-45, 45], [-45, 45]]
      stiffness_nm_rad: 71
      damping_nms_rad: 4.3
      torque_limit_nm: 14
  - name: tail_1
    parent: pelvis
    position_m: [-0.15, 0, 0.09]
    mass_kg: 3.4
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [-0.27, 0, -0.04], radius_m: 0.135}
      - {kind: capsule, from_m: [-0.12, 0, 0.095], to_m: [-0.17, 0, 0.165], radius_m: 0.02}
    joint:
      kind: ball
      range_deg: [[-15, 15], [-25, 25], [-30, 30]]
      stiffness_nm_rad: 1300
      damping_nms_rad: 78
      torque_limit_nm: 260
  - name: tail_2
    parent: tail_1
    position_m: [-0.27, 0, -0.04]
    mass_kg: 2
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [-0.27, 0, -0.07], radius_m: 0.1}
      - {kind: capsule, from_m: [-0.12, 0, 0.05], to_m: [-0.17, 0, 0.12], radius_m: 0.02}
    joint:
      kind: ball
      range_deg: [[-15, 15], [-25, 25], [-30, 30]]
      stiffness_nm_rad: 680
      damping_nms_rad: 41
      torque_limit_nm: 140
  - name: tail_3
    parent: tail_2
    position_m: [-0.27, 0, -0.07]
    mass_kg: 1.1
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [-0.27, 0, -0.05], radius_m: 0.074}
      - {kind: capsule, from_m: [-0.12, 0, 0.03], to_m: [-0.17, 0, 0.09], radius_m: 0.02}
    joint:
      kind: ball
      range_deg: [[-15, 15], [-25, 25], [-30, 30]]
      stiffness_nm_rad: 340
      damping_nms_rad: 20
      torque_limit_nm: 68
  - name: tail_4
    parent: tail_3
    position_m: [-0.27, 0, -0.05]
    mass_kg: 0.6
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [-0.27, 0, -0.01], radius_m: 0.052}
    joint:
      kind: ball
      range_deg: [[-15, 15], [-25, 25], [-30, 30]]
      stiffness_nm_rad: 160
      damping_nms_rad: 9.6
      torque_limit_nm: 32
  - name: tail_5
    parent: tail_4
    position_m: [-0.27, 0, -0.01]
    mass_kg: 0.35
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [-0.26, 0, 0.03], radius_m: 0.036}
    joint:
      kind: ball
      range_deg: [[-15, 15], [-25, 25], [-30, 30]]
      stiffness_nm_rad: 66
      damping_nms_rad: 4
      torque_limit_nm: 13
  - name: tail_6
    parent: tail_5
    position_m: [-0.26, 0, 0.03]
    mass_kg: 0.3
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [-0.26, 0, 0.05], radius_m: 0.024}
      - {kind: capsule, from_m: [-0.15, 0.075, 0.029], to_m: [-0.3, 0, 0.058], radius_m: 0.02}
      - {kind: capsule, from_m: [-0.15, -0.075, 0.029], to_m: [-0.3, 0, 0.058], radius_m: 0.02}
    joint:
      kind: ball
      range_deg: [[-15, 15], [-25, 25], [-30, 30]]
      stiffness_nm_rad: 20
      damping_nms_rad: 1.2
      torque_limit_nm: 4
  - name: left_thigh
    parent: pelvis
    position_m: [0, 0.18, 0]
    mass_kg: 3.4
    shapes:
      - {kind: capsule, from_m: [0, 0, 0.02], to_m: [0.05, 0, -0.12], radius_m: 0.11}
      - {kind: capsule, from_m: [0.05, 0, -0.12], to_m: [0.14, 0, -0.34], radius_m: 0.072}
    joint:
      kind: ball
      range_deg: [[-25, 35], [-70, 70], [-30, 30]]
      stiffness_nm_rad: 1200
      damping_nms_rad: 60
      torque_limit_nm: 240
  - name: left_shin
    parent: left_thigh
    position_m: [0.15, 0, -0.35]
    mass_kg: 1.5
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [-0.15, 0, -0.36], radius_m: 0.05}
    joint:
      kind: hinge
      axis: [0, 1, 0]
      range_deg: [[-40, 85]]
      stiffness_nm_rad: 1200
      damping_nms_rad: 60
      torque_limit_nm: 240
  - name: left_hind_foot
    parent: left_shin
    position_m: [-0.15, 0, -0.37]
    mass_kg: 0.7
    shapes:
      - {kind: box, centre_m: [0.045, 0, -0.04], size_m: [0.21, 0.14, 0.04]}
      - {kind: capsule, from_m: [0, 0, -0.01], to_m: [0.12, 0, -0.022], radius_m: 0.028}
      - {kind: capsule, from_m: [0, 0.01, -0.01], to_m: [0.115, 0.045, -0.024], radius_m: 0.025}
      - {kind: capsule, from_m: [0, -0.01, -0.01], to_m: [0.115, -0.045, -0.024], radius_m: 0.025}
    joint:
      kind: ball
      range_deg: [[-30, 30], [-70, 75], [-30, 30]]
      stiffness_nm_rad: 500
      damping_nms_rad: 25
      torque_limit_nm: 100
  - name: right_thigh
    parent: pelvis
    position_m: [0, -0.18, 0]
    mass_kg: 3.4
    shapes:
      - {kind: capsule, from_m: [0, 0, 0.02], to_m: [0.05, 0, -0.12], radius_m: 0.11}
      - {kind: capsule, from_m: [0.05, 0, -0.12], to_m: [0.14, 0, -0.34], radius_m: 0.072}
    joint:
      kind: ball
      range_deg: [[-35, 25], [-70, 70], [-30, 30]]
      stiffness_nm_rad: 1200
      damping_nms_rad: 60
      torque_limit_nm: 240
  - name: right_shin
    parent: right_thigh
    position_m: [0.15, 0, -0.35]
    mass_kg: 1.5
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [-0.15, 0, -0.36], radius_m: 0.05}
    joint:
      kind: hinge
      axis: [0, 1, 0]
      range_deg: [[-40, 85]]
      stiffness_nm_rad: 1200
      damping_nms_rad: 60
      torque_limit_nm: 240
  - name: right_hind_foot
    parent: right_shin
    position_m: [-0.15, 0, -0.37]
    mass_kg: 0.7
    shapes:
      - {kind: box, centre_m: [0.045, 0, -0.04], size_m: [0.21, 0.14, 0.04]}
      - {kind: capsule, from_m: [0, 0, -0.01], to_m: [0.12, 0, -0.022], radius_m: 0.028}
      - {kind: capsule, from_m: [0, -0.01, -0.01], to_m: [0.115, -0.045, -0.024], radius_m: 0.025}
      - {kind: capsule, from_m: [0, 0.01, -0.01], to_m: [0.115, 0.045, -0.024], radius_m: 0.025}
    joint:
      kind: ball
      range_deg: [[-30, 30], [-70, 75], [-30, 30]]
      stiffness_nm_rad: 500
      damping_nms_rad: 25
      torque_limit_nm: 100
  - name: left_upper_arm
    parent: chest
    position_m: [0.36, 0.19, -0.08]
    mass_kg: 2.6
    shapes:
      - {kind: capsule, from_m: [0, 0, 0.02], to_m: [-0.05, 0, -0.12], radius_m: 0.095}
      - {kind: capsule, from_m: [-0.05, 0, -0.12], to_m: [-0.13, 0, -0.34], radius_m: 0.065}
    joint:
      kind: ball
      range_deg: [[-25, 35], [-70, 70], [-30, 30]]
      stiffness_nm_rad: 1200
      damping_nms_rad: 60
      torque_limit_nm: 240
  - name: left_forearm
    parent: left_upper_arm
    position_m: [-0.14, 0, -0.35]
    mass_kg: 1.3
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [0.14, 0, -0.36], radius_m: 0.048}
    joint:
      kind: hinge
      axis: [0, 1, 0]
      range_deg: [[-85, 38]]
      stiffness_nm_rad: 1200
      damping_nms_rad: 60
      torque_limit_nm: 240
  - name: left_front_foot
    parent: left_forearm
    position_m: [0.14, 0, -0.37]
    mass_kg: 0.7
    shapes:
      - {kind: box, centre_m: [0.045, 0, -0.04], size_m: [0.21, 0.14, 0.04]}
      - {kind: capsule, from_m: [0, 0, -0.01], to_m: [0.12, 0, -0.022], radius_m: 0.028}
      - {kind: capsule, from_m: [0, 0.01, -0.01], to_m: [0.115, 0.045, -0.024], radius_m: 0.025}
      - {kind: capsule, from_m: [0, -0.01, -0.01], to_m: [0.115, -0.045, -0.024], radius_m: 0.025}
    joint:
      kind: ball
      range_deg: [[-30, 30], [-70, 75], [-30, 30]]
      stiffness_nm_rad: 500
      damping_nms_rad: 25
      torque_limit_nm: 100
  - name: right_upper_arm
    parent: chest
    position_m: [0.36, -0.19, -0.08]
    mass_kg: 2.6
    shapes:
      - {kind: capsule, from_m: [0, 0, 0.02], to_m: [-0.05, 0, -0.12], radius_m: 0.095}
      - {kind: capsule, from_m: [-0.05, 0, -0.12], to_m: [-0.13, 0, -0.34], radius_m: 0.065}
    joint:
      kind: ball
      range_deg: [[-35, 25], [-70, 70], [-30, 30]]
      stiffness_nm_rad: 1200
      damping_nms_rad: 60
      torque_limit_nm: 240
  - name: right_forearm
    parent: right_upper_arm
    position_m: [-0.14, 0, -0.35]
    mass_kg: 1.3
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [0.14, 0, -0.36], radius_m: 0.048}
    joint:
      kind: hinge
      axis: [0, 1, 0]
      range_deg: [[-85, 38]]
      stiffness_nm_rad: 1200
      damping_nms_rad: 60
      torque_limit_nm: 240
  - name: right_front_foot
    parent: right_forearm
    position_m: [0.14, 0, -0.37]
    mass_kg: 0.7
    shapes:
      - {kind: box, centre_m: [0.045, 0, -0.04], size_m: [0.21, 0.14, 0.04]}
      - {kind: capsule, from_m: [0, 0, -0.01], to_m: [0.12, 0, -0.022], radius_m: 0.028}
      - {kind: capsule, from_m: [0, -0.01, -0.01], to_m: [0.115, -0.045, -0.024], radius_m: 0.025}
      - {kind: capsule, from_m: [0, 0.01, -0.01], to_m: [0.115, 0.045, -0.024], radius_m: 0.025}
    joint:
      kind: ball
      range_deg: [[-30, 30], [-70, 75], [-30, 30]]
      stiffness_nm_rad: 500
      damping_nms_rad: 25
      torque_limit_nm: 100
  - name: left_wing_1
    parent: chest
    position_m: [0.28, 0.12, 0.18]
    rotation: [0.9113, 0.4057, 0.0284, -0.0637]
    mass_kg: 1
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [0, 0.38, 0], radius_m: 0.04}
      - {kind: box, centre_m: [-0.25, 0.2, 0], size_m: [0.5, 0.36, 0.012]}
    joint:
      kind: ball
      range_deg: [[-50, 50], [-30, 30], [-40, 40]]
      stiffness_nm_rad: 400
      damping_nms_rad: 24
      torque_limit_nm: 80
  - name: left_wing_2
    parent: left_wing_1
    position_m: [0, 0.38, 0]
    rotation: [0.9962, -0.0872, 0, 0]
    mass_kg: 0.7
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [0, 0.36, 0], radius_m: 0.03}
      - {kind: box, centre_m: [-0.28, 0.18, 0], size_m: [0.56, 0.36, 0.012]}
      - {kind: capsule, from_m: [0, 0.36, 0], to_m: [0.09, 0.37, 0], radius_m: 0.016}
    joint:
      kind: hinge
      axis: [1, 0, 0]
      range_deg: [[-60, 40]]
      stiffness_nm_rad: 220
      damping_nms_rad: 13
      torque_limit_nm: 44
  - name: left_wing_3
    parent: left_wing_2
    position_m: [0, 0.36, 0]
    rotation: [0.9661, -0.2054, 0.0325, 0.153]
    mass_kg: 0.45
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [0, 0.74, 0], radius_m: 0.02}
      - {kind: box, centre_m: [-0.15, 0.31, 0], size_m: [0.3, 0.62, 0.012]}
    joint:
      kind: hinge
      axis: [1, 0, 0]
      range_deg: [[-60, 40]]
      stiffness_nm_rad: 100
      damping_nms_rad: 6
      torque_limit_nm: 20
  - name: left_wing_4
    parent: left_wing_3
    position_m: [-0.01, 0.01, 0]
    rotation: [0.9511, 0, 0, 0.309]
    mass_kg: 0.35
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [0, 0.76, 0], radius_m: 0.015}
      - {kind: box, centre_m: [-0.14, 0.35, 0], size_m: [0.28, 0.6, 0.012]}
    joint:
      kind: hinge
      axis: [0, 0, 1]
      range_deg: [[-30, 30]]
      stiffness_nm_rad: 48
      damping_nms_rad: 2.9
      torque_limit_nm: 9.6
  - name: right_wing_1
    parent: chest
    position_m: [0.28, -0.12, 0.18]
    rotation: [0.9113, -0.4057, 0.0284, 0.0637]
    mass_kg: 1
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [0, -0.38, 0], radius_m: 0.04}
      - {kind: box, centre_m: [-0.25, -0.2, 0], size_m: [0.5, 0.36, 0.012]}
    joint:
      kind: ball
      range_deg: [[-50, 50], [-30, 30], [-40, 40]]
      stiffness_nm_rad: 400
      damping_nms_rad: 24
      torque_limit_nm: 80
  - name: right_wing_2
    parent: right_wing_1
    position_m: [0, -0.38, 0]
    rotation: [0.9962, 0.0872, 0, 0]
    mass_kg: 0.7
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [0, -0.36, 0], radius_m: 0.03}
      - {kind: box, centre_m: [-0.28, -0.18, 0], size_m: [0.56, 0.36, 0.012]}
      - {kind: capsule, from_m: [0, -0.36, 0], to_m: [0.09, -0.37, 0], radius_m: 0.016}
    joint:
      kind: hinge
      axis: [-1, 0, 0]
      range_deg: [[-60, 40]]
      stiffness_nm_rad: 220
      damping_nms_rad: 13
      torque_limit_nm: 44
  - name: right_wing_3
    parent: right_wing_2
    position_m: [0, -0.36, 0]
    rotation: [0.9661, 0.2054, 0.0325, -0.153]
    mass_kg: 0.45
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [0, -0.74, 0], radius_m: 0.02}
      - {kind: box, centre_m: [-0.15, -0.31, 0], size_m: [0.3, 0.62, 0.012]}
    joint:
      kind: hinge
      axis: [-1, 0, 0]
      range_deg: [[-60, 40]]
      stiffness_nm_rad: 100
      damping_nms_rad: 6
      torque_limit_nm: 20
  - name: right_wing_4
    parent: right_wing_3
    position_m: [-0.01, -0.01, 0]
    rotation: [0.9511, 0, 0, -0.309]
    mass_kg: 0.35
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [0, -0.76, 0], radius_m: 0.015}
      - {kind: box, centre_m: [-0.14, -0.35, 0], size_m: [0.28, 0.6, 0.012]}
    joint:
      kind: hinge
      axis: [0, 0, -1]
      range_deg: [[-30, 30]]
      stiffness_nm_rad: 48
      damping_nms_rad: 2.9
      torque_limit_nm: 9.6

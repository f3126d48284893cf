# A tyrannosaur of 1.66 m and 54.5 kg, whose tail balances its head over two bird's legs.
# Outside the legs, a joint sags by 1.5 degrees at most under what it holds up.
format_version: 1
name: trex
feet: [left_foot, right_foot]
head: head
added_inertia_kg_m2: 0.02
self_collision: false
bodies:
  - name: pelvis
    mass_kg: 10.6
    shapes:
      - {kind: capsule, from_m: [-0.1, 0, 0.07], to_m: [0.14, 0, 0.05], radius_m: 0.22}
  - name: chest
    parent: pelvis
    position_m: [0.2, 0, 0.05]
    mass_kg: 8.5
    shapes:
      - {kind: capsule, from_m: [0.06, 0, -0.03], to_m: [0.24, 0, 0.02], radius_m: 0.235}
    joint:
      kind: ball
      range_deg: [[-20, 20], [-25, 25], [-25, 25]]
      stiffness_nm_rad: 1800
      damping_nms_rad: 110
      torque_limit_nm: 360
  - name: neck
    parent: chest
    position_m: [0.36, 0, 0.1]
    mass_kg: 2.2
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [0.15, 0, 0.2], radius_m: 0.14}
    joint:
      kind: ball
      range_deg: [[-25, 25], [-35, 35], [-40, 40]]
      stiffness_nm_rad: 500
      damping_nms_rad: 30
      torque_limit_nm: 100
  - name: head
    parent: neck
    position_m: [0.17, 0, 0.25]
    mass_kg: 3.4
    shapes:
      - {kind: capsule, from_m: [0.03, 0, 0.05], to_m: [0.14, 0, 0.06], radius_m: 0.15}
      - {kind: capsule, from_m: [0.18, 0, 0.06], to_m: [0.42, 0, 0.03], radius_m: 0.105}
      - {kind: capsule, from_m: [0.06, 0, -0.07], to_m: [0.4, 0, -0.135], radius_m: 0.06}
      - {kind: sphere, centre_m: [0.17, 0.085, 0.165], radius_m: 0.04}
      - {kind: sphere, centre_m: [0.17, -0.085, 0.165], radius_m: 0.04}
    joint:
      kind: ball
      range_deg: [[-25, 25], [-40, 40], [-45, 45]]
      stiffness_nm_rad: 220
      damping_nms_rad: 13
      torque_limit_nm: 44
  - name: tail_1
    parent: pelvis
    position_m: [-0.22, 0, 0.08]
    mass_kg: 5
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [-0.26, 0, 0.01], radius_m: 0.175}
    joint:
      kind: ball
      range_deg: [[-15, 15], [-25, 25], [-30, 30]]
      stiffness_nm_rad: 1900
      damping_nms_rad: 110
      torque_limit_nm: 380
  - name: tail_2
    parent: tail_1
    position_m: [-0.26, 0, 0.01]
    mass_kg: 3.1
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [-0.26, 0, 0.005], radius_m: 0.135}
    joint:
      kind: ball
      range_deg: [[-15, 15], [-25, 25], [-30, 30]]
      stiffness_nm_rad: 960
      damping_nms_rad: 58
      torque_limit_nm: 190
  - name: tail_3
    parent: tail_2
    position_m: [-0.26, 0, 0.005]
    mass_kg: 1.8
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [-0.26, 0, 0], radius_m: 0.1}
    joint:
      kind: ball
      range_deg: [[-15, 15], [-25, 25], [-30, 30]]
      stiffness_nm_rad: 460
      damping_nms_rad: 28
      torque_limit_nm: 92
  - name: tail_4
    parent: tail_3
    position_m: [-0.26, 0, 0]
    mass_kg: 1
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [-0.26, 0, 0], radius_m: 0.072}
    joint:
      kind: ball
      range_deg: [[-15, 15], [-25, 25], [-30, 30]]
      stiffness_nm_rad: 190
      damping_nms_rad: 11
      torque_limit_nm: 38
  - name: tail_5
    parent: tail_4
    position_m: [-0.26, 0, 0]
    mass_kg: 0.5
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [-0.25, 0, 0.005], radius_m: 0.048}
    joint:
      kind: ball
      range_deg: [[-15, 15], [-25, 25], [-30, 30]]
      stiffness_nm_rad: 66
      damping_nms_rad: 4
      torque_limit_nm: 13
  - name: tail_6
    parent: tail_5
    position_m: [-0.25, 0, 0.005]
    mass_kg: 0.3
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [-0.25, 0, 0.015], radius_m: 0.028}
    joint:
      kind: ball
      range_deg: [[-15, 15], [-25, 25], [-30, 30]]
      stiffness_nm_rad: 20
      damping_nms_rad: 1.2
      torque_limit_nm: 4
  - name: left_thigh
    parent: pelvis
    position_m: [0, 0.19, 0]
    mass_kg: 4.6
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [0.06, 0, -0.16], radius_m: 0.135}
      - {kind: capsule, from_m: [0.06, 0, -0.16], to_m: [0.15, 0, -0.37], radius_m: 0.09}
    joint:
      kind: ball
      range_deg: [[-25, 35], [-70, 60], [-30, 30]]
      stiffness_nm_rad: 2000
      damping_nms_rad: 100
      torque_limit_nm: 400
  - name: left_shin
    parent: left_thigh
    position_m: [0.16, 0, -0.4]
    mass_kg: 2.2
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [-0.11, 0, -0.16], radius_m: 0.075}
      - {kind: capsule, from_m: [-0.11, 0, -0.16], to_m: [-0.24, 0, -0.36], radius_m: 0.052}
    joint:
      kind: hinge
      axis: [0, 1, 0]
      range_deg: [[-45, 75]]
      stiffness_nm_rad: 2000
      damping_nms_rad: 100
      torque_limit_nm: 400
  - name: left_hock
    parent: left_shin
    position_m: [-0.24, 0, -0.36]
    mass_kg: 1
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [0.07, 0, -0.22], radius_m: 0.047}
    joint:
      kind: hinge
      axis: [0, 1, 0]
      range_deg: [[-70, 40]]
      stiffness_nm_rad: 1600
      damping_nms_rad: 80
      torque_limit_nm: 320
  - name: left_foot
    parent: left_hock
    position_m: [0.07, 0, -0.23]
    mass_kg: 0.9
    shapes:
      - {kind: box, centre_m: [0.07, 0, -0.04], size_m: [0.32, 0.19, 0.04]}
      - {kind: capsule, from_m: [0, 0, -0.01], to_m: [0.195, 0, -0.02], radius_m: 0.033}
      - {kind: capsule, from_m: [0, 0.015, -0.01], to_m: [0.19, 0.065, -0.022], radius_m: 0.03}
      - {kind: capsule, from_m: [0, -0.015, -0.01], to_m: [0.19, -0.065, -0.022], radius_m: 0.03}
    joint:
      kind: ball
      range_deg: [[-30, 30], [-60, 75], [-30, 30]]
      stiffness_nm_rad: 1200
      damping_nms_rad: 60
      torque_limit_nm: 240
  - name: right_thigh
    parent: pelvis
    position_m: [0, -0.19, 0]
    mass_kg: 4.6
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [0.06, 0, -0.16], radius_m: 0.135}
      - {kind: capsule, from_m: [0.06, 0, -0.16], to_m: [0.15, 0, -0.37], radius_m: 0.09}
    joint:
      kind: ball
      range_deg: [[-35, 25], [-70, 60], [-30, 30]]
      stiffness_nm_rad: 2000
      damping_nms_rad: 100
      torque_limit_nm: 400
  - name: right_shin
    parent: right_thigh
    position_m: [0.16, 0, -0.4]
    mass_kg: 2.2
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [-0.11, 0, -0.16], radius_m: 0.075}
      - {kind: capsule, from_m: [-0.11, 0, -0.16], to_m: [-0.24, 0, -0.36], radius_m: 0.052}
    joint:
      kind: hinge
      axis: [0, 1, 0]
      range_deg: [[-45, 75]]
      stiffness_nm_rad: 2000
      damping_nms_rad: 100
      torque_limit_nm: 400
  - name: right_hock
    parent: right_shin
    position_m: [-0.24, 0, -0.36]
    mass_kg: 1
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [0.07, 0, -0.22], radius_m: 0.047}
    joint:
      kind: hinge
      axis: [0, 1, 0]
      range_deg: [[-70, 40]]
      stiffness_nm_rad: 1600
      damping_nms_rad: 80
      torque_limit_nm: 320
  - name: right_foot
    parent: right_hock
    position_m: [0.07, 0, -0.23]
    mass_kg: 0.9
    shapes:
      - {kind: box, centre_m: [0.07, 0, -0.04], size_m: [0.32, 0.19, 0.04]}
      - {kind: capsule, from_m: [0, 0, -0.01], to_m: [0.195, 0, -0.02], radius_m: 0.033}
      - {kind: capsule, from_m: [0, -0.015, -0.01], to_m: [0.19, -0.065, -0.022], radius_m: 0.03}
      - {kind: capsule, from_m: [0, 0.015, -0.01], to_m: [0.19, 0.065, -0.022], radius_m: 0.03}
    joint:
      kind: ball
      range_deg: [[-30, 30], [-60, 75], [-30, 30]]
      stiffness_nm_rad: 1200
      damping_nms_rad: 60
      torque_limit_nm: 240
  - name: left_arm
    parent: chest
    position_m: [0.32, 0.18, -0.09]
    mass_kg: 0.35
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [0.02, 0.03, -0.14], radius_m: 0.036}
      - {kind: capsule, from_m: [0.02, 0.03, -0.14], to_m: [0.14, 0.02, -0.15], radius_m: 0.026}
      - {kind: capsule, from_m: [0.14, 0.02, -0.15], to_m: [0.18, 0.02, -0.2], radius_m: 0.016}
    joint:
      kind: ball
      range_deg: [[-30, 30], [-60, 60], [-30, 30]]
      stiffness_nm_rad: 20
      damping_nms_rad: 1.2
      torque_limit_nm: 4
  - name: right_arm
    parent: chest
    position_m: [0.32, -0.18, -0.09]
    mass_kg: 0.35
    shapes:
      - {kind: capsule, from_m: [0, 0, 0], to_m: [0.02, -0.03, -0.14], radius_m: 0.036}
      - {kind: capsule, from_m: [0.02, -0.03, -0.14], to_m: [0.14, -0.02, -0.15], radius_m: 0.026}
      - {kind: capsule, from_m: [0.14, -0.02, -0.15], to_m: [0.18, -0.02, -0.2], radius_m: 0.016}
    joint:
      kind: ball
      range_deg: [[-30, 30], [-60, 60], [-30, 30]]
      stiffness_nm_rad: 20
      damping_nms_rad: 1.2
      torque_limit_nm: 4

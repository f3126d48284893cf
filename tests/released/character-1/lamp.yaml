# A description with each kind of joint and shape.
format_version: 1
name: lamp
bodies:
  - name: base
    mass_kg: 3
    shapes: [{kind: box, size_m: [0.3, 0.3, 0.04]}]
  - name: arm
    parent: base
    position_m: [0, 0, 0.05]
    mass_kg: 1
    shapes: [{kind: capsule, from_m: [0, 0, 0], to_m: [0, 0, 0.4], radius_m: 0.02}]
    joint:
      kind: hinge
      axis: [0, 1, 0]
      range_deg: [[-60, 60]]
      stiffness_nm_rad: 100
      damping_nms_rad: 5
      torque_limit_nm: 30
  - name: head
    parent: arm
    position_m: [0, 0, 0.45]
    mass_kg: 0.5
    shapes: [{kind: sphere, centre_m: [0.05, 0, 0], radius_m: 0.08}]
    joint:
      kind: ball
      range_deg: [[-30, 30], [-45, 45], [-90, 90]]
      stiffness_nm_rad: 20
      damping_nms_rad: 1
      torque_limit_nm: 5
feet: [base]

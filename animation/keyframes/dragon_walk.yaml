# A prowling walk for the dragon, with its wings half raised.
# The feet land a quarter of a cycle apart: left hind, left front, right hind, right front.
format_version: 1
height_m: 1.83
seconds: 1.4
loop: true
travel_m: [0.9, 0]
mirror: halves
balance: true
keys:
  # The left feet, over a whole cycle.
  - {time_s: 0, feet: {left_hind_foot: &hind {at_m: [0.26, -0.02, 0]}}}
  - {time_s: 0.74, feet: {left_hind_foot: *hind}}
  - {time_s: 0.95, feet: {left_hind_foot: {at_m: [0.26, -0.02, 0], pitch_deg: 26}}}
  - {time_s: 1.16, feet: {left_hind_foot: {at_m: [0.66, 0, 0.07], pitch_deg: 36}}}
  - {time_s: 1.3, feet: {left_hind_foot: {at_m: [1.07, -0.01, 0.05], pitch_deg: 6}}}
  - {time_s: 0.35, feet: {left_front_foot: &front {at_m: [0.49, -0.03, 0]}}}
  - {time_s: 1.09, feet: {left_front_foot: *front}}
  - {time_s: 1.3, feet: {left_front_foot: {at_m: [0.49, -0.03, 0], pitch_deg: 26}}}
  - {time_s: 0.11, feet: {left_front_foot: {at_m: [-0.01, -0.01, 0.08], pitch_deg: 42}}}
  - {time_s: 0.25, feet: {left_front_foot: {at_m: [0.4, -0.02, 0.06], pitch_deg: 6}}}

  # Hips and shoulders each swing towards the leg that reaches, and dip as it lands.
  - {time_s: 0.1, centre_m: [0.064, 0, -0.055], root_deg: [0, -1, -4]}
  - {time_s: 0.45, centre_m: [0.289, 0.025, -0.04], root_deg: [2, 1, 0]}
  - {time_s: 0.1, joints_deg: {chest: [-2, 0, 4]}}
  - {time_s: 0.45, joints_deg: {chest: [-2, 0, -3]}}

  # A wave runs up the neck, and the head stays level.
  - {time_s: 0.5, joints_deg: {neck_1: [0, 8, 4]}}
  - {time_s: 0.85, joints_deg: {neck_1: [0, 3, 0]}}
  - {time_s: 0.58, joints_deg: {neck_2: [-3, 1, 2]}}
  - {time_s: 0.93, joints_deg: {neck_2: [0, -3, 0]}}
  - {time_s: 0.66, joints_deg: {neck_3: [3, -3, 0]}}
  - {time_s: 1.01, joints_deg: {neck_3: [0, 1, 0]}}
  - {time_s: 0.55, joints_deg: {head: [0, -5, -3]}}
  - {time_s: 0.9, joints_deg: {head: [0, 1, 0]}}

  # The wings beat gently together, once a step, with their tips trailing.
  - {time_s: 0.1, joints_deg: {left_wing_1: &up [7, 0, -2], right_wing_1: [-7, 0, 2]}}
  - {time_s: 0.45, joints_deg: {left_wing_1: [-7, 0, 2], right_wing_1: *up}}
  - {time_s: 0.18, joints_deg: {left_wing_2: 4, right_wing_2: 4}}
  - {time_s: 0.53, joints_deg: {left_wing_2: -6, right_wing_2: -6}}
  - {time_s: 0.26, joints_deg: {left_wing_3: 6, right_wing_3: 6, left_wing_4: -3, right_wing_4: -3}}
  - {time_s: 0.61, joints_deg: {left_wing_3: -9, right_wing_3: -9, left_wing_4: 3, right_wing_4: 3}}

  # The tail.
  - {time_s: 0.22, joints_deg: {tail_1: [0, -1, -4]}}
  - {time_s: 0.57, joints_deg: {tail_1: [0, 1, 0]}}
  - {time_s: 0.33, joints_deg: {tail_2: [0, -1.5, -6]}}
  - {time_s: 0.68, joints_deg: {tail_2: [0, 1.5, 0]}}
  - {time_s: 0.44, joints_deg: {tail_3: [0, -2, -8]}}
  - {time_s: 0.79, joints_deg: {tail_3: [0, 2, 0]}}
  - {time_s: 0.55, joints_deg: {tail_4: [0, -2, -10]}}
  - {time_s: 0.9, joints_deg: {tail_4: [0, 2, 0]}}
  - {time_s: 0.66, joints_deg: {tail_5: [0, -3, -12]}}
  - {time_s: 1.01, joints_deg: {tail_5: [0, 3, 0]}}
  - {time_s: 0.77, joints_deg: {tail_6: [0, -3, -14]}}
  - {time_s: 1.12, joints_deg: {tail_6: [0, 3, 0]}}

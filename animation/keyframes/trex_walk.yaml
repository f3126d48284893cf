# A heavy, rolling walk for the trex.
# The left foot lands at 0. Each swing of the hips runs down the tail a joint at a time.
format_version: 1
height_m: 1.66
seconds: 1.3
loop: true
travel_m: [1.3, 0]
mirror: halves
balance: true
keys:
  # The left foot, over a whole cycle.
  - {time_s: 0, feet: {left_foot: &planted {at_m: [0.4, -0.06, 0], yaw_deg: 5}}}
  - {time_s: 0.6, feet: {left_foot: *planted}}
  - {time_s: 0.8, feet: {left_foot: {at_m: [0.4, -0.06, 0], pitch_deg: 24, yaw_deg: 5}}}
  - {time_s: 1.02, feet: {left_foot: {at_m: [0.95, -0.02, 0.09], pitch_deg: 42, yaw_deg: 5}}}
  - {time_s: 1.18, feet: {left_foot: {at_m: [1.56, -0.045, 0.07], pitch_deg: 8, yaw_deg: 5}}}
  # Of the ways in which such a leg can fold, one with the knee well forward.
  - {time_s: 0, joints_deg: {left_thigh: -20, left_shin: 25, left_hock: 5}}

  # The trunk sinks as a foot takes the weight, then rises and leans over it.
  - {time_s: 0.07, centre_m: [0.07, 0.005, -0.06], root_deg: [0, 2.5, -5]}
  - {time_s: 0.4, centre_m: [0.4, 0.04, -0.025], root_deg: [-2.5, 0.5, 0]}

  # The neck and head undo the hips' swing, and nod after the bob.
  - {time_s: 0.1, joints_deg: {chest: [0, 0, 3], left_arm: [5, 0, 0]}}
  - {time_s: 0.425, joints_deg: {chest: [1.5, -1, 0], left_arm: [5, -14, 0]}}
  - {time_s: 0.75, joints_deg: {left_arm: [5, -8, 0]}}
  - {time_s: 1.075, joints_deg: {left_arm: [5, 10, 0]}}
  - {time_s: 0.18, joints_deg: {neck: [0, 4, 3]}}
  - {time_s: 0.505, joints_deg: {neck: [1, -1, 0]}}
  - {time_s: 0.26, joints_deg: {head: [0, 0, 2]}}
  - {time_s: 0.585, joints_deg: {head: [0, -4, 0]}}

  # The tail.
  - {time_s: 0.2, joints_deg: {tail_1: [0, -2, -2]}}
  - {time_s: 0.525, joints_deg: {tail_1: [0, 0, 0]}}
  - {time_s: 0.29, joints_deg: {tail_2: [0, -1.5, -4]}}
  - {time_s: 0.615, joints_deg: {tail_2: [0, 1, 0]}}
  - {time_s: 0.38, joints_deg: {tail_3: [0, -1.5, -5]}}
  - {time_s: 0.705, joints_deg: {tail_3: [0, 1.5, 0]}}
  - {time_s: 0.47, joints_deg: {tail_4: [0, -2, -7]}}
  - {time_s: 0.795, joints_deg: {tail_4: [0, 2, 0]}}
  - {time_s: 0.56, joints_deg: {tail_5: [0, -2.5, -9]}}
  - {time_s: 0.885, joints_deg: {tail_5: [0, 2.5, 0]}}
  - {time_s: 0.65, joints_deg: {tail_6: [0, -3, -11]}}
  - {time_s: 0.975, joints_deg: {tail_6: [0, 3, 0]}}

# A standing jump, straight up, that starts and ends as `stand` does.
format_version: 1
height_m: 1.75
seconds: 1.5
loop: true
mirror: sides
balance: true
flights_s: [[0.5, 1.0]]
keys:
  - time_s: 0  # standing
    centre_m: &standing [0, 0, -0.005]
    root_deg: [0, 1.5, 0]
    joints_deg: &at_ease {chest: 0.5, head: 0, left_upper_arm: [6.5, 5, -9], left_forearm: -23}
    feet: {left_foot: &flat {at_m: [-0.055, 0.01, 0], yaw_deg: 5}}
  - {time_s: 0.03, centre_m: *standing}
  - time_s: 0.2  # dropping, with the arms back
    joints_deg: {left_upper_arm: [12, 42, -5], left_forearm: -15}
  - time_s: 0.28  # the bottom
    centre_m: [0.015, 0, -0.17]
    root_deg: [0, 26, 0]
    joints_deg: {chest: 12, head: -22}
  - time_s: 0.35  # the arms swing through
    joints_deg: {left_upper_arm: [14, -15, -5], left_forearm: -35}
  - time_s: 0.39
    feet: {left_foot: *flat}
  - time_s: 0.5  # take-off: stretched, from the toes
    centre_m: [0.04, 0, 0.1]
    root_deg: [0, 4, 0]
    joints_deg: {chest: -2, head: -8, left_upper_arm: [16, -105, -8], left_forearm: -50}
    feet: {left_foot: {at_m: [-0.055, 0.01, 0], pitch_deg: 36, yaw_deg: 5}}
  - time_s: 0.56
    joints_deg: {left_thigh: [1, -8, 3], left_shin: 16, left_foot: 36}
    feet: {left_foot: free}
  - time_s: 0.63
    joints_deg: {chest: -5, left_upper_arm: [20, -128, -10], left_forearm: -35}
  - time_s: 0.77  # the top, with loose knees
    centre_m: [0.04, 0, 0.39]
    root_deg: [0, 3, 0]
    joints_deg: {head: 0, left_thigh: [2, -30, 3], left_shin: 52, left_foot: 26}
  - time_s: 0.94  # reaching for the ground
    joints_deg: {left_thigh: [1, -21, 3], left_shin: 28, left_foot: 22}
    feet: {left_foot: free}
  - time_s: 1.0  # landing
    centre_m: [0.035, 0, 0.04]
    root_deg: [0, 8, 0]
    joints_deg: {chest: 4, head: 0, left_upper_arm: [26, -42, -10], left_forearm: -42}
    feet: {left_foot: {at_m: [-0.055, 0.01, 0], pitch_deg: 25, yaw_deg: 5}}
  - time_s: 1.07
    feet: {left_foot: *flat}
  - time_s: 1.15  # the deepest give
    centre_m: [0.02, 0, -0.16]
    root_deg: [0, 22, 0]
    joints_deg: {chest: 11, head: -14, left_upper_arm: [18, -22, -10], left_forearm: -48}
  - time_s: 1.45
    centre_m: *standing
    root_deg: [0, 1.5, 0]
    joints_deg: *at_ease

# A right cross from a left guard, that starts and ends as `stand` does.
format_version: 1
height_m: 1.75
seconds: 1.2
loop: true
balance: true
keys:
  - time_s: 0  # standing
    centre_m: &standing [0, 0, -0.005]
    root_deg: [0, 1.5, 0]
    joints_deg: &at_ease
      {chest: 0.5, head: 0, left_upper_arm: [6.5, 5, -9], left_forearm: -23,
       right_upper_arm: [-6.5, 5, 9], right_forearm: -23}
    feet:
      left_foot: {at_m: [-0.055, 0.01, 0], yaw_deg: 5}
      right_foot: &flat {at_m: [-0.055, -0.01, 0], yaw_deg: -5}
  - time_s: 0.17  # the hips have coiled
    root_deg: [0, 7, -11]
  - time_s: 0.23  # the shoulders have too, and the fists are up
    centre_m: [0.005, -0.008, -0.06]
    joints_deg:
      {chest: [0, 6, -16], head: [0, -3, 19], left_upper_arm: [10, -42, -18], left_forearm: -105}
  - time_s: 0.27  # the fist waits while the hips go
    joints_deg: {right_upper_arm: [-21, -5, 14], right_forearm: -130}
    feet: {right_foot: *flat}
  - time_s: 0.36
    joints_deg: {right_upper_arm: [-35, -41, 8], right_forearm: -97}
  - time_s: 0.39
    root_deg: [0, 13, 18]
  - time_s: 0.45  # the hit
    centre_m: [0.035, 0.012, -0.085]
    joints_deg:
      {chest: [0, 9, 25], head: [6, -6, -42], left_upper_arm: [14, -32, -20], left_forearm: -132,
       right_upper_arm: [-63, -71, 26], right_forearm: -14}
    feet: {right_foot: &heel_up {at_m: [-0.055, -0.01, 0], pitch_deg: 12, yaw_deg: -5}}
  - time_s: 0.53
    root_deg: [0, 13, 19]
    joints_deg:
      {chest: [0, 9, 26], head: [6, -6, -43], right_upper_arm: [-62, -57, 18], right_forearm: -41}
    feet: {right_foot: *heel_up}
  - time_s: 0.76  # back in guard
    centre_m: [0.01, 0, -0.06]
    root_deg: [0, 6, 2]
    joints_deg:
      {chest: [0, 5, 2], head: [0, -3, -4], left_upper_arm: [10, -28, -20], left_forearm: -115,
       right_upper_arm: [-12, -20, 20], right_forearm: -112}
    feet: {right_foot: *flat}
  - time_s: 0.92
    root_deg: [0, 3.5, -1.5]
  - time_s: 1.15
    centre_m: *standing
    root_deg: [0, 1.5, 0]
    joints_deg: *at_ease

# A right overarm throw, 46 degrees to the left, that starts and ends as `stand` does.
# The arm's close keys around the release, at 0.7 s, keep the hand on a straight and steady path.
format_version: 1
height_m: 1.75
seconds: 1.7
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
  - time_s: 0.22  # the eyes find the target, and the ball comes up
    joints_deg: {head: [0, 0, 48], right_upper_arm: [-42, -12, -8], right_forearm: -95}
  - time_s: 0.4  # wound up, on the right foot
    centre_m: [0, -0.03, -0.045]
    root_deg: [2, 2, -14]
  - time_s: 0.47  # the left arm points the way
    joints_deg:
      {chest: [7, -5, -26], head: [-4, 0, 66], left_upper_arm: [66, -34, 5], left_forearm: -30,
       right_upper_arm: [-58, -73, -61], right_forearm: -74}
  - time_s: 0.54  # the hips go first
    root_deg: [0, 2, 5]
    feet: {right_foot: *flat}
  - time_s: 0.57
    joints_deg: {chest: [2, -9, -26], right_upper_arm: [-41, -77, -57], right_forearm: -68}
  - {time_s: 0.6167, joints_deg: {right_upper_arm: [-20, -76, -56], right_forearm: -81}}
  - {time_s: 0.65, joints_deg: {right_upper_arm: [-16.9, -71, -46.9], right_forearm: -96.1}}
  - {time_s: 0.6667, joints_deg: {right_upper_arm: [-20.4, -71.1, -40.2], right_forearm: -100.8}}
  - {time_s: 0.6833, joints_deg: {right_upper_arm: [-25.3, -74.1, -32.3], right_forearm: -100.9}}
  - time_s: 0.7  # the release
    centre_m: [0.02, 0.025, -0.04]
    root_deg: [-4, 6, 31]
    joints_deg:
      {chest: [-9, 1, 6], head: [10, -4, 8], left_upper_arm: [24, -8, -10], left_forearm: -100,
       right_upper_arm: [-33.2, -79.3, -23.7], right_forearm: -94.9}
  - {time_s: 0.7167, joints_deg: {right_upper_arm: [-36.3, -88.6, -15.4], right_forearm: -82.3}}
  - {time_s: 0.7333, joints_deg: {right_upper_arm: [-44, -98.5, -8.4], right_forearm: -64.5}}
  - {time_s: 0.75, joints_deg: {right_upper_arm: [-52.1, -110.2, 0.9], right_forearm: -39.8}}
  - time_s: 0.783
    joints_deg: {chest: [-10, 14, 28], right_upper_arm: [-57, -117, 22], right_forearm: -14}
  - time_s: 0.82
    root_deg: [-4, 14, 37]
    feet: {right_foot: &heel_up {at_m: [-0.055, -0.01, 0], pitch_deg: 18, yaw_deg: -5}}
  - {time_s: 0.85, joints_deg: {right_upper_arm: [-59, -99, 61], right_forearm: -14}}
  - time_s: 0.98  # following through, across the body
    centre_m: [0.025, 0.045, -0.075]
    root_deg: [-3, 15, 35]
    joints_deg:
      {chest: [-4, 20, 32], head: [8, -22, -20], left_upper_arm: [18, 25, -10], left_forearm: -75,
       right_upper_arm: [-28, -73, 90], right_forearm: -14}
    feet: {right_foot: *heel_up}
  - time_s: 1.3
    centre_m: [0.01, 0.015, -0.03]
    root_deg: [0, 6, 13]
    joints_deg:
      {chest: [0, 6, 9], head: [0, -6, 12], right_upper_arm: [-8, -12, 16], right_forearm: -35}
    feet: {right_foot: *flat}
  - time_s: 1.64
    centre_m: *standing
    root_deg: [0, 1.5, 0]
    joints_deg: *at_ease

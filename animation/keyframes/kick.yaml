# A curling kick with the inside of the right foot, that starts and ends as `stand` does.
# The ball lies straight ahead, so the kick and its mirror image share a start and a ball.
# The foot meets it at 1.55 s, moving to the right of where its inside faces: that makes the spin.
format_version: 1
height_m: 1.75
seconds: 2.7
balance: true
keys:
  - time_s: 0  # standing
    centre_m: &standing [0, 0, -0.005]
    root_deg: &upright [0, 1.5, 0]
    joints_deg: &at_ease
      {chest: 0.5, head: 0, left_upper_arm: [6.5, 5, -9], left_forearm: -23,
       right_upper_arm: [-6.5, 5, 9], right_forearm: -23, right_thigh: [-1, -3, -5],
       left_thigh: [1, -3, 5], right_shin: 10, left_shin: 10, right_foot: 0}
    feet:
      left_foot: &left_start {at_m: [-0.055, 0.01, 0], yaw_deg: 5}
      right_foot: &right_start {at_m: [-0.055, -0.01, 0], yaw_deg: -5}
  - {time_s: 0.08, centre_m: *standing, root_deg: *upright}
  - {time_s: 0.3, centre_m: [0.03, 0.02, -0.015], feet: {left_foot: *left_start}}
  - time_s: 0.45
    feet: {left_foot: {at_m: [0.06, 0.14, 0.07], yaw_deg: 5}, right_foot: *right_start}
  - time_s: 0.6  # a step out to the left
    centre_m: [0.17, 0.15, -0.04]
    root_deg: [0, 7, -3]
    joints_deg:
      {chest: [0, 5, 5], head: [0, 18, -6], left_upper_arm: [12, 18, -9], left_forearm: -40,
       right_upper_arm: [-10, -18, 9], right_forearm: -55}
    feet: {left_foot: &left_out {at_m: [0.22, 0.27, 0], yaw_deg: 0}}
  - {time_s: 0.65, feet: {right_foot: {at_m: [-0.055, -0.01, 0], pitch_deg: 30, yaw_deg: -5}}}
  - time_s: 0.8
    centre_m: [0.35, 0.28, -0.025]
    feet: {left_foot: *left_out, right_foot: {at_m: [0.2, 0.16, 0.1], pitch_deg: 20, yaw_deg: -10}}
  - time_s: 0.98  # and in again, at an angle
    centre_m: [0.56, 0.35, -0.04]
    root_deg: [0, 8, -8]
    joints_deg:
      {chest: [0, 5, -10], head: [0, 22, -4], right_thigh: [0, -30, -10],
       left_thigh: [0, 5, 5], left_upper_arm: [22, -25, -9], left_forearm: -55,
       right_upper_arm: [-14, 22, 9], right_forearm: -40}
    feet: {right_foot: &right_in {at_m: [0.6, 0.41, 0], yaw_deg: -18}}
  - {time_s: 1.02, feet: {left_foot: {at_m: [0.22, 0.27, 0], pitch_deg: 32, yaw_deg: 0}}}
  - time_s: 1.15
    centre_m: [0.81, 0.38, -0.025]
    feet: {left_foot: {at_m: [0.72, 0.4, 0.12], pitch_deg: 12, yaw_deg: -10}, right_foot: *right_in}
  - time_s: 1.3  # the plant, beside the ball
    centre_m: [1.05, 0.38, -0.06]
    root_deg: [-3, 6, -32]
    joints_deg:
      {right_thigh: [0, 5, -5], right_shin: 40, right_foot: [0, 0, 0]}
    feet:
      left_foot: &planted {at_m: [1.33, 0.28, 0], yaw_deg: -15}
      right_foot: {at_m: [0.6, 0.41, 0], pitch_deg: 42, yaw_deg: -18}
  - time_s: 1.4  # the leg is drawn back, and the left arm is flung wide
    root_deg: [-7, 6, -38]
    joints_deg:
      {chest: [2, -2, 14], head: [0, 32, -6], left_upper_arm: [78, 5, 0], left_forearm: -25,
       right_upper_arm: [-22, -12, 9], right_forearm: -35,
       right_thigh: [-13, 19, -21], right_shin: 74, right_foot: [0, 12, -10]}
    feet: {right_foot: free}
  - time_s: 1.45
    joints_deg: {right_thigh: [-21, 21, -29], right_shin: 84, right_foot: [-1, 5, -18]}
  - time_s: 1.5
    joints_deg: {right_thigh: [-26, 18, -36], right_shin: 71, right_foot: [1, -4, -25]}
  - time_s: 1.55  # the strike
    centre_m: [1.3, 0.35, -0.05]
    root_deg: [-12, -4, -24]
    joints_deg:
      {chest: [6, 14, -4], head: [0, 30, -6], left_upper_arm: [66, -32, 0], left_forearm: -35,
       right_upper_arm: [-26, 18, 9], right_forearm: -25,
       right_thigh: [-9, -10, -42], right_shin: 36, right_foot: [9, -4, -27]}
  - time_s: 1.6
    joints_deg: {right_thigh: [1, -58, -38], right_shin: 8, right_foot: [13, 2, -24]}
  - time_s: 1.65
    joints_deg: {right_thigh: [1, -72, -31], right_shin: 4, right_foot: [11, 9, -18]}
  - time_s: 1.75  # following through
    centre_m: [1.42, 0.33, -0.025]
    root_deg: [-8, -10, -4]
    joints_deg:
      {chest: [4, 22, -20], head: [0, 0, 12], left_upper_arm: [30, -52, -25], left_forearm: -55,
       right_upper_arm: [-36, 32, 9], right_forearm: -25,
       right_thigh: [7, -65, -16], right_shin: 18, right_foot: [4, 13, -8]}
  - time_s: 1.9
    joints_deg: {right_thigh: [8, -42, -5], right_shin: 38, right_foot: [0, 5, 0]}
    feet: {left_foot: *planted}
  - time_s: 2.08  # down on the right foot
    centre_m: [1.59, 0.28, -0.045]
    root_deg: [0, 3, 2]
    joints_deg:
      {chest: [0, 6, -5], head: [0, -6, 0], left_upper_arm: [14, -15, -12], left_forearm: -40,
       right_upper_arm: [-16, 14, 9], right_forearm: -28, right_thigh: [0, -26, -5], right_shin: 22,
       right_foot: 0}
    feet: {right_foot: &right_end {at_m: [1.72, 0.24, 0], yaw_deg: -5}}
  - {time_s: 2.16, feet: {left_foot: {at_m: [1.33, 0.28, 0], pitch_deg: 22, yaw_deg: -15}}}
  - time_s: 2.3
    centre_m: [1.71, 0.21, -0.025]
    feet: {left_foot: {at_m: [1.52, 0.27, 0.08], pitch_deg: 10, yaw_deg: -5}}
  - {time_s: 2.46, feet: {left_foot: {at_m: [1.72, 0.26, 0], yaw_deg: 5}}}
  - time_s: 2.66
    centre_m: [1.775, 0.25, -0.005]
    root_deg: *upright
    joints_deg: *at_ease

# From lying face down to standing: a push-up, a foot forward, and a step up out of the lunge.
# It ends in the pose of `stand`, at the origin.
format_version: 1
height_m: 1.75
seconds: 3.1
balance: true
contacts_s:
  chest: [[0, 0.08]]
  pelvis: [[0, 0.08]]
  left_hand: [[0, 1.12]]
  right_hand: [[0, 1.3]]
  left_thigh: [[0, 0.3]]  # a knee rolls from the end of the thigh onto the shin
  right_thigh: [[0, 0.3]]
  left_shin: [[0.55, 0.72]]
  right_shin: [[0.55, 1.45]]
keys:
  - time_s: 0  # lying, with the hands by the shoulders
    centre_m: &lying_centre [0.038, 0, -0.847]
    root_deg: &lying_root [0, 89, 0]
    joints_deg: &lying_joints
      {chest: 1, head: -12, left_upper_arm: [38, 49, 14], left_forearm: -137,
       right_upper_arm: [-38, 51, -14], right_forearm: -137,
       left_thigh: [3, -5, 0], left_shin: 23, left_foot: [-8, -22, -1],
       right_thigh: [-3, -5, 0], right_shin: 23, right_foot: [8, -22, 1]}
  - time_s: 0
    feet:
      left_foot: {at_m: [-1.08, 0.02, 0], pitch_deg: 85, yaw_deg: 5}
      right_foot: {at_m: [-1.08, -0.02, 0], pitch_deg: 85, yaw_deg: -5}
  - {time_s: 0.06, centre_m: *lying_centre, root_deg: *lying_root, joints_deg: *lying_joints}
  - time_s: 0.38  # pushing up
    centre_m: [-0.014, 0, -0.719]
    root_deg: [0, 70, 0]
    joints_deg:
      {chest: -8, head: -20, left_upper_arm: [26, 2, 2], left_forearm: -96,
       right_upper_arm: [-26, 2, -2], right_forearm: -96,
       left_thigh: [3, -3, 0], left_shin: 43, left_foot: [-8, -25, -2],
       right_thigh: [-3, -3, 0], right_shin: 43, right_foot: [8, -25, 2]}
  - time_s: 0.72  # on all fours, leaning off the left knee
    centre_m: [-0.155, -0.03, -0.584]
    root_deg: [-1, 67, 1]
    joints_deg:
      {chest: 4, head: -25, left_upper_arm: [19, -68, 8], left_forearm: -30,
       right_upper_arm: [-13, -65, -2], right_forearm: -35,
       left_thigh: [9, -43, -1], left_shin: 85, left_foot: [-11, -25, -6],
       right_thigh: -43, right_shin: 86, right_foot: [5, -25, 1]}
    feet:
      left_foot: {at_m: [-1.08, 0.02, 0], pitch_deg: 85, yaw_deg: 5}
  - time_s: 0.98  # the left knee comes through
    centre_m: [-0.119, -0.028, -0.542]
    root_deg: [5, 52, 1]
    joints_deg:
      {chest: [-9, 30, -5], head: -30, left_upper_arm: [19, -94, 8], left_forearm: -14,
       right_upper_arm: [-14, -84, -2], right_forearm: -20,
       left_thigh: [26, -114, 0], left_shin: 146, left_foot: [-10, -15, -25],
       right_thigh: -33, right_shin: 91, right_foot: [6, -26, -3]}
    feet:
      left_foot: {at_m: [-0.52, 0.04, 0.04], pitch_deg: 66, yaw_deg: 5}
  - time_s: 1.1
    feet:
      left_foot: {at_m: [-0.24, 0.04, 0.035], pitch_deg: 32, yaw_deg: 5}
  - time_s: 1.19
    feet:
      left_foot: {at_m: [-0.1, 0.02, 0.02], pitch_deg: 8, yaw_deg: 5}
  - time_s: 1.28  # the left foot is down
    centre_m: [-0.08, -0.039, -0.519]
    root_deg: [6, 35, -2]
    joints_deg:
      {chest: 43, head: -35, left_upper_arm: [28, -72, 0], left_forearm: -45,
       right_upper_arm: [-15, -88, -4], right_forearm: -8,
       left_thigh: [2, -123, 12], left_shin: 122, left_foot: [-2, -33, -4],
       right_thigh: [-6, -8, -1], right_shin: 84, right_foot: [6, -25, 0]}
    feet:
      left_foot: {at_m: [-0.055, 0.01, 0], yaw_deg: 5}
  - time_s: 1.5  # the hands are off, and the knee follows
    centre_m: [-0.102, -0.01, -0.491]
    root_deg: [3, 32, 0]
    joints_deg:
      {chest: 28, head: -28, left_upper_arm: [18, -50, 0], left_forearm: -35,
       right_upper_arm: [-18, -50, 0], right_forearm: -35,
       left_thigh: [-1, -123, 4], left_shin: 123, left_foot: [-2, -33, 2],
       right_thigh: [-5, -5, 1], right_shin: 83, right_foot: [8, -25, 2]}
    feet:
      right_foot: {at_m: [-1.08, -0.02, 0], pitch_deg: 85, yaw_deg: -5}
  - time_s: 1.78  # rising over the left foot
    centre_m: [-0.081, 0.042, -0.324]
    root_deg: [0, 40, 0]
    joints_deg:
      {chest: 12, head: -25, left_upper_arm: [14, -5, 0], left_forearm: -40,
       right_upper_arm: [-12, -45, 0], right_forearm: -50,
       left_thigh: [-5, -105, 3], left_shin: 98, left_foot: [4, -33, 4],
       right_thigh: [-7, -10, 0], right_shin: 53, right_foot: [10, 3, 4]}
  - time_s: 1.96  # the right foot pushes off
    centre_m: [-0.075, 0.049, -0.236]
    root_deg: [0, 38, 0]
    joints_deg:
      {chest: 6, head: -18, left_upper_arm: [12, 10, 0], left_forearm: -30,
       right_upper_arm: [-12, -35, 0], right_forearm: -45,
       left_thigh: [-5, -92, 4], left_shin: 85, left_foot: [4, -32, 3],
       right_thigh: [-7, 5, 0], right_shin: 20, right_foot: [11, 23, 2]}
    feet:
      right_foot: {at_m: [-1.08, -0.02, 0], pitch_deg: 85, yaw_deg: -5}
  - time_s: 2.08
    feet:
      right_foot: {at_m: [-0.94, -0.02, 0.06], pitch_deg: 80, yaw_deg: -5}
  - time_s: 2.28  # and swings through
    centre_m: [-0.005, 0.062, -0.063]
    root_deg: [0, 16, 0]
    joints_deg:
      {chest: 4, head: -10, left_upper_arm: [12, 0, 0], left_forearm: -28,
       right_upper_arm: [-12, -10, 0], right_forearm: -32,
       left_thigh: [-5, -39, 4], left_shin: 45, left_foot: [4, -22, 2],
       right_thigh: [-8, -20, 0], right_shin: 67, right_foot: [10, -18, 3]}
    feet:
      right_foot: {at_m: [-0.52, -0.01, 0.07], pitch_deg: 45, yaw_deg: -5}
  - time_s: 2.5
    feet:
      right_foot: {at_m: [-0.105, -0.01, 0.03], pitch_deg: 4, yaw_deg: -5}
  - time_s: 2.62  # both feet are down
    centre_m: [0.005, 0.033, -0.017]
    root_deg: [0, 6, 0]
    joints_deg:
      {chest: 2, head: -3, left_upper_arm: [8, 2, -6], left_forearm: -24,
       right_upper_arm: [-8, 2, 6], right_forearm: -24,
       left_thigh: [-2, -16, 3], left_shin: 24, left_foot: [2, -14, 2],
       right_thigh: [-4, -16, -3], right_shin: 23, right_foot: [4, -13, -1]}
    feet:
      right_foot: {at_m: [-0.055, -0.01, 0], yaw_deg: -5}
  - time_s: 2.95  # the pose of `stand`
    centre_m: [-0.002, 0, -0.005]
    root_deg: [0, 1.5, 0]
    joints_deg:
      {chest: 0.5, head: 0, left_upper_arm: [6.5, 5, -9], left_forearm: -23,
       right_upper_arm: [-6.5, 5, 9], right_forearm: -23,
       left_thigh: [1, -4, 3.5], left_shin: 12, left_foot: -9,
       right_thigh: [-1, -4, -3.5], right_shin: 12, right_foot: -9}

# From lying face down to standing: a push-up, a foot forward, and a step up out of the lunge.
# It ends in the pose of `stand`, at the origin.
format_version: 1
height_m: 1.75
seconds: 3.15
balance: true
contacts_s:
  chest: [[0, 0.1]]
  pelvis: [[0, 0.1]]
  left_hand: [[0, 1.28]]
  right_hand: [[0, 1.32]]
  left_thigh: [[0, 0.35]]  # a knee rolls from the end of the thigh onto the shin
  right_thigh: [[0, 0.35]]
  left_shin: [[0.45, 0.6]]
  right_shin: [[0.45, 1.48]]
keys:
  - time_s: 0  # lying, with the hands by the shoulders
    centre_m: &lying_centre [0.038, 0, -0.848]
    root_deg: &lying_root [0, 89, 0]
    joints_deg: &lying_joints
      {chest: 1, head: -12, left_upper_arm: [40, 49, 15], left_forearm: -133,
       right_upper_arm: [-40, 49, -15], right_forearm: -133,
       left_thigh: [3, -5, 0], left_shin: 23, left_foot: [-8, -22, -1],
       right_thigh: [-3, -5, 0], right_shin: 23, right_foot: [8, -22, 1]}
  - time_s: 0
    feet:
      left_foot: {at_m: [-1.08, 0.02, 0], pitch_deg: 85, yaw_deg: 5}
      right_foot: {at_m: [-1.08, -0.02, 0], pitch_deg: 85, yaw_deg: -5}
  - {time_s: 0.1, centre_m: *lying_centre, root_deg: *lying_root, joints_deg: *lying_joints}
  - time_s: 0.4  # pushing up
    centre_m: [-0.014, 0, -0.719]
    root_deg: [0, 70, 0]
    joints_deg:
      {chest: -8, head: -20, left_upper_arm: [28, 3, 4], left_forearm: -94,
       right_upper_arm: [-28, 3, -4], right_forearm: -94,
       left_thigh: [3, -3, 0], left_shin: 43, left_foot: [-8, -25, -2],
       right_thigh: [-3, -3, 0], right_shin: 43, right_foot: [8, -25, 2]}
  - time_s: 0.72  # on all fours, lifting the left knee
    centre_m: [-0.157, -0.026, -0.578]
    root_deg: [7, 69, 0]
    joints_deg:
      {chest: [-8, 5, -5], head: -25, left_upper_arm: [19, -74, 7], left_forearm: -27,
       right_upper_arm: [-15, -61, -6], right_forearm: -38,
       left_thigh: [6, -46, 0], left_shin: 84, left_foot: [-8, -21, -12],
       right_thigh: [-2, -45, -1], right_shin: 87, right_foot: [7, -26, -4]}
    feet:
      left_foot: {at_m: [-1.08, 0.02, 0], pitch_deg: 85, yaw_deg: 5}
  - time_s: 0.85  # the left hip is raised to let it pass
    centre_m: [-0.161, -0.022, -0.565]
    root_deg: [11, 64, 0]
    joints_deg:
      {chest: [-15, 17, -9], head: -28, left_upper_arm: [19, -92, 6], left_forearm: -17,
       right_upper_arm: [-16, -73, -6], right_forearm: -27,
       left_thigh: [12, -72, 0], left_shin: 119, left_foot: [-8, -28, -22],
       right_thigh: [-3, -45, -2], right_shin: 93, right_foot: [7, -26, -6]}
    feet:
      left_foot: {at_m: [-0.87, 0.04, 0.04], pitch_deg: 82, yaw_deg: 5}
  - time_s: 0.98  # the left knee comes through
    centre_m: [-0.124, -0.027, -0.548]
    root_deg: [5, 52, 1]
    joints_deg:
      {chest: [-9, 30, -5], head: -30, left_upper_arm: [21, -94, 9], left_forearm: -14,
       right_upper_arm: [-15, -83, -4], right_forearm: -19,
       left_thigh: [20, -107, 0], left_shin: 146, left_foot: [-8, -21, -21],
       right_thigh: -33, right_shin: 91, right_foot: [6, -26, -3]}
    feet:
      left_foot: {at_m: [-0.56, 0.02, 0.04], pitch_deg: 68, yaw_deg: 5}
  - time_s: 1.11  # the foot passes under the hips
    centre_m: [-0.1, -0.032, -0.532]
    root_deg: [5, 39, 0]
    joints_deg:
      {chest: [-8, 45, -6], head: -32, left_upper_arm: [26, -96, 9], left_forearm: -6,
       right_upper_arm: [-13, -90, -2], right_forearm: -12,
       left_thigh: [11, -121, 6], left_shin: 142, left_foot: [-6, -27, -11],
       right_thigh: -16, right_shin: 87, right_foot: [7, -26, -4]}
    feet:
      left_foot: {at_m: [-0.29, 0.01, 0.025], pitch_deg: 32, yaw_deg: 5}
  - time_s: 1.2  # and reaches for the ground
    centre_m: [-0.091, -0.022, -0.531]
    root_deg: [4, 34, -1]
    joints_deg:
      {chest: [-5, 51, -4], head: -33, left_upper_arm: [24, -96, 9], left_forearm: -4,
       right_upper_arm: [-16, -94, -1], right_forearm: -8,
       left_thigh: [5, -122, 9], left_shin: 131, left_foot: [-3, -32, -3],
       right_thigh: [-2, -9, 4], right_shin: 86, right_foot: [8, -26, -3]}
    feet:
      left_foot: {at_m: [-0.14, 0.01, 0.012], pitch_deg: 10, yaw_deg: 5}
  - time_s: 1.28  # the left foot is down
    centre_m: [-0.08, -0.017, -0.533]
    root_deg: [3, 33, -2]
    joints_deg:
      {chest: [-5, 50, -3], head: -34, left_upper_arm: [23, -94, 9], left_forearm: -3,
       right_upper_arm: [-14, -92, -3], right_forearm: -7,
       left_thigh: [3, -123, 10], left_shin: 123, left_foot: [-1, -33, -2],
       right_thigh: [-2, -7, 4], right_shin: 84, right_foot: [9, -25, -2]}
    feet:
      left_foot: {at_m: [-0.055, 0.01, 0], yaw_deg: 5}
  - time_s: 1.54  # the hands are off, and the knee follows
    centre_m: [-0.094, 0.045, -0.495]
    root_deg: [1, 31, 1]
    joints_deg:
      {chest: [-2, 29, 0], head: -27, left_upper_arm: [30, -63, -1], left_forearm: -37,
       right_upper_arm: [-17, -63, 0], right_forearm: -37,
       left_thigh: [-8, -123, 7], left_shin: 125, left_foot: [6, -33, 4],
       right_thigh: [-7, -3, 3], right_shin: 82, right_foot: [11, -25, 5]}
    feet:
      right_foot: {at_m: [-1.08, -0.02, 0], pitch_deg: 85, yaw_deg: -5}
  - time_s: 1.8  # rising over the left foot
    centre_m: [-0.08, 0.062, -0.324]
    root_deg: [0, 40, 0]
    joints_deg:
      {chest: 12, head: -25, left_upper_arm: [14, -5, 0], left_forearm: -40,
       right_upper_arm: [-12, -45, 0], right_forearm: -50,
       left_thigh: [-8, -105, 2], left_shin: 98, left_foot: [6, -33, 6],
       right_thigh: [-9, -10, 0], right_shin: 52, right_foot: [11, 4, 6]}
  - time_s: 1.96  # the right foot pushes off
    centre_m: [-0.076, 0.066, -0.236]
    root_deg: [0, 38, 0]
    joints_deg:
      {chest: 6, head: -18, left_upper_arm: [12, 10, 0], left_forearm: -30,
       right_upper_arm: [-12, -35, 0], right_forearm: -45,
       left_thigh: [-7, -91, 4], left_shin: 85, left_foot: [6, -32, 4],
       right_thigh: [-8, 6, 0], right_shin: 18, right_foot: [12, 24, 3]}
    feet:
      right_foot: {at_m: [-1.08, -0.02, 0], pitch_deg: 85, yaw_deg: -5}
  - time_s: 2.08
    feet:
      right_foot: {at_m: [-0.94, -0.02, 0.06], pitch_deg: 80, yaw_deg: -5}
  - time_s: 2.28  # and swings through
    centre_m: [-0.005, 0.066, -0.062]
    root_deg: [0, 16, 0]
    joints_deg:
      {chest: 4, head: -10, left_upper_arm: [12, 0, 0], left_forearm: -28,
       right_upper_arm: [-12, -10, 0], right_forearm: -32,
       left_thigh: [-5, -39, 4], left_shin: 45, left_foot: [5, -22, 2],
       right_thigh: [-9, -20, 0], right_shin: 67, right_foot: [10, -18, 3]}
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

# From lying on the back to standing: sitting up, the feet drawn in, and a push into a squat.
# It ends in the pose of `stand`, at the origin.
format_version: 1
height_m: 1.75
seconds: 3.1
balance: true
contacts_s:
  head: [[0, 0.12]]
  chest: [[0, 0.12]]
  left_forearm: [[0, 0.2]]
  right_forearm: [[0, 0.2]]
  pelvis: [[0, 1.26]]
  left_hand: [[0, 1.62]]
  right_hand: [[0, 1.62]]
keys:
  - time_s: 0  # lying, with the arms at the sides
    centre_m: &lying_centre [-0.479, 0, -0.85]
    root_deg: &lying_root [0, -89, 0]
    joints_deg: &lying_joints
      {chest: 0, head: -11, left_upper_arm: [12, 14, 0], left_forearm: -16,
       right_upper_arm: [-12, 14, 0], right_forearm: -16,
       left_thigh: [2, -10, 4], left_shin: 19, left_foot: [5, 14, -3],
       right_thigh: [-2, -10, -4], right_shin: 19, right_foot: [-5, 14, 3]}
    feet:
      left_foot: {at_m: [0.505, 0.03, 0], pitch_deg: -65, yaw_deg: 5}
      right_foot: {at_m: [0.505, -0.03, 0], pitch_deg: -65, yaw_deg: -5}
  - {time_s: 0.12, centre_m: *lying_centre, root_deg: *lying_root, joints_deg: *lying_joints}
  - time_s: 0.46  # curling up off the elbows
    centre_m: [-0.413, 0, -0.751]
    root_deg: [0, -73, 0]
    joints_deg:
      {chest: 34, head: 22, left_upper_arm: [14, 11, -4], left_forearm: -44,
       right_upper_arm: [-14, 11, 4], right_forearm: -44,
       left_thigh: [2, -36, 4], left_shin: 36, left_foot: [5, 7, -2],
       right_thigh: [-2, -36, -4], right_shin: 36, right_foot: [-5, 7, 2]}
  - time_s: 0.55
    feet:
      left_foot: {at_m: [0.505, 0.03, 0], pitch_deg: -65, yaw_deg: 5}
  - time_s: 0.76  # sitting, as the left foot is drawn in
    centre_m: [-0.349, 0.001, -0.697]
    root_deg: [0, -50, 0]
    joints_deg:
      {chest: 41, head: 10, left_upper_arm: [16, 18, -1], left_forearm: -64,
       right_upper_arm: [-16, 17, 1], right_forearm: -64,
       left_thigh: [2, -93, 4], left_shin: 93, left_foot: [5, 28, 1],
       right_thigh: [-1, -66, -4], right_shin: 48, right_foot: [-5, 2, 2]}
    feet:
      left_foot: {at_m: [0.24, 0.02, 0.04], pitch_deg: -22, yaw_deg: 5}
  - time_s: 0.82
    feet:
      right_foot: {at_m: [0.505, -0.03, 0], pitch_deg: -65, yaw_deg: -5}
  - time_s: 1.0
    feet:
      left_foot: {at_m: [-0.055, 0.01, 0], yaw_deg: 5}
  - time_s: 1.03
    feet:
      right_foot: {at_m: [0.24, -0.02, 0.04], pitch_deg: -22, yaw_deg: -5}
  - time_s: 1.26  # both feet are in
    centre_m: [-0.366, 0, -0.671]
    root_deg: [0, -38, 0]
    joints_deg:
      {chest: 41, head: 0, left_upper_arm: [17, 21, -2], left_forearm: -69,
       right_upper_arm: [-17, 21, 2], right_forearm: -69,
       left_thigh: [4, -123, 12], left_shin: 138, left_foot: [11, 23, 2],
       right_thigh: [-4, -123, -12], right_shin: 138, right_foot: [-11, 23, -2]}
    feet:
      right_foot: {at_m: [-0.055, -0.01, 0], yaw_deg: -5}
  - time_s: 1.62  # the hands have pushed the hips over the heels
    centre_m: [-0.189, 0, -0.593]
    root_deg: [0, -17, 0]
    joints_deg:
      {chest: 50, head: -15, left_upper_arm: [12, -11, 0], left_forearm: -4,
       right_upper_arm: [-12, -11, 0], right_forearm: -4,
       left_thigh: [7, -123, 19], left_shin: 147, left_foot: [15, -7, -3],
       right_thigh: [-7, -123, -19], right_shin: 147, right_foot: [-15, -7, 3]}
  - time_s: 1.77  # the arms pass outside the knees
    joints_deg: {left_upper_arm: [34, -36, 0], right_upper_arm: [-34, -36, 0]}
  - time_s: 1.95  # squatting, with the arms ahead
    centre_m: [-0.008, 0, -0.492]
    root_deg: [0, 21, 0]
    joints_deg:
      {chest: 37, head: -28, left_upper_arm: [28, -87, 0], left_forearm: -30,
       right_upper_arm: [-28, -87, 0], right_forearm: -30,
       left_thigh: [3, -122, 8], left_shin: 133, left_foot: [3, -33, -1],
       right_thigh: [-3, -122, -8], right_shin: 133, right_foot: [-3, -33, 1]}
  - time_s: 2.35  # rising
    centre_m: [-0.002, 0, -0.235]
    root_deg: [0, 30, 0]
    joints_deg:
      {chest: 14, head: -22, left_upper_arm: [12, -55, 0], left_forearm: -30,
       right_upper_arm: [-12, -55, 0], right_forearm: -30,
       left_thigh: [1, -87, 5], left_shin: 86, left_foot: -29,
       right_thigh: [-1, -87, -5], right_shin: 86, right_foot: -29}
  - time_s: 2.9  # the pose of `stand`
    centre_m: [-0.002, 0, -0.005]
    root_deg: [0, 1.5, 0]
    joints_deg:
      {chest: 0.5, head: 0, left_upper_arm: [6.5, 5, -9], left_forearm: -23,
       right_upper_arm: [-6.5, 5, 9], right_forearm: -23,
       left_thigh: [1, -4, 3.5], left_shin: 12, left_foot: -9,
       right_thigh: [-1, -4, -3.5], right_shin: 12, right_foot: -9}

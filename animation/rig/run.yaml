# The built-in run, for an adult. Angles are in degrees, with the signs of the joints' ranges.
format_version: 1
speed_m_s: 3.0
stride_s: 0.72
step_width_m: 0.13
toe_out_deg: 4

# These go by speed.
speeds_m_s: [2.0, 3.5]
contact_s: [0.285, 0.215]
swing_share: [0.8, 1.1]  # of the swing's curves

# A foot on the ground rolls from its heel to its toe. Times are shares of the contact.
stance: {strike_pitch_deg: -9, flat_from: 0.2, heel_rise_from: 0.43, strike_knee_deg: 19, toe_off_knee_deg: 24}
# A leg in the air, at percents of its swing. The heel folds up behind, the knee drives forwards,
# and the foot reaches out and paws back down. `spread` takes the leg out round the other.
swing:
  percent: [16, 34, 52, 70, 86]
  hip: [13, -6, -35, -52, -47]
  knee: [52, 92, 104, 80, 41]
  ankle: [20, 12, 0, -8, -8]
  spread: [1.5, 3, 4, 3.5, 1.5]

# The rest is as in the walk's file: percents of the stride, from the left foot's strike.
pelvis:
  roll: {0: 1, 14: 3.5, 32: 0}
  pitch: {0: 8}
  yaw: {0: -1, 14: 0, 36: 3}
chest:
  roll: {0: 0, 14: -0.5}
  pitch: {0: 10}
  yaw: {0: 9, 17: 0, 42: -10.5}
head:
  roll: {0: 0}
  pitch: {0: 3}
  yaw: {0: 1, 17: 0}
shoulder:
  roll: {42: 9, 92: 14}
  pitch: {17: 14, 42: -22, 67: 14, 92: 46}
  yaw: {42: -24, 92: -8}
elbow_bend: {17: 88, 42: 108, 67: 90, 92: 82}

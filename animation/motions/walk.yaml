# The built-in walk, for an adult. Curves map percent of the stride, from the left heel's strike,
# to degrees. The right side does the same half a stride later. Hips and ankles have no curves:
# they follow from the knee and from a foot that stays where it lands.
format_version: 1
speed_m_s: 1.27
stride_s: 1.1
step_width_m: 0.155
stance_share: 0.6
toe_out_deg: 5
standing_width_m: 0.21  # for the built-in stance

# A little bend to take the weight, nearly straight over the foot, then the fold for the swing.
knee_bend: {0: 9, 6: 16, 14: 21, 26: 13, 40: 8, 50: 12, 61: 39, 73: 65, 81: 57, 89: 30, 95: 12}
# The sole against the ground: negative on the heel, positive on the toe.
foot_pitch:
  {0: -20, 5: -9, 11: -1, 18: 0, 28: 0, 36: 0.5, 44: 4.7, 50: 12.8, 56: 30.5, 61: 52, 67: 68, 73: 57,
   80: 31, 88: -2, 95: -21}

# Rotations about X (roll), Y (pitch) and Z (yaw), with the signs of the joints' ranges.
# The trunk's curves are from the path's heading, and cover one step: the next is its mirror image.
pelvis:
  roll: {0: 0.5, 14: 3.5, 30: 0.8, 42: 0.2}
  pitch: {0: 1.5, 12: 1, 25: 1.5, 38: 2}
  yaw: {0: -4.5, 12: -3.6, 25: -0.5, 38: 3.1}
chest:
  roll: {0: 0, 14: -1, 30: -0.8}
  pitch: {0: 2, 12: 2.5, 25: 2, 38: 1.5}
  yaw: {0: 3, 12: 2.2, 25: 0, 38: -2.2}
head:
  roll: {0: 0}
  pitch: {0: 2}
  yaw: {0: 0.5, 25: 0}

# The left arm, from the chest. It is furthest back as the left heel strikes.
shoulder:
  roll: {0: 7, 50: 6}
  pitch: {0: 22, 12: 17.5, 25: 5, 38: -7.5, 50: -12, 62: -7.5, 75: 5, 88: 17.5}
  yaw: {0: -6, 50: -12}
elbow_bend: {4: 14, 28: 20, 53: 35, 78: 22}

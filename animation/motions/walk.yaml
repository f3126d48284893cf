# The built-in walk, for an adult. Curves map percent of the stride, from the left heel's strike,
# to degrees. The right side does the same half a stride later. Hips and ankles have no curves:
# they follow from the knee and from a foot that stays where it lands.
format_version: 1
speed_m_s: 1.25
stride_s: 1.06
step_width_m: 0.155
stance_share: 0.6
toe_out_deg: 5

# A little bend to take the weight, nearly straight over the foot, then the fold for the swing.
knee_bend: {0: 7, 6: 14, 14: 20, 25: 15, 39: 8, 50: 15, 61: 41, 72: 62, 80: 54, 88: 29, 95: 10}
# The sole against the ground: negative on the heel, positive on the toe.
foot_pitch:
  {0: -18, 5: -9, 11: -1, 18: 0, 28: 0, 36: 1, 44: 6, 50: 14, 56: 30, 61: 48, 66: 57, 72: 47,
   80: 23, 88: -1, 95: -16}

# Rotations about X (roll), Y (pitch) and Z (yaw), with the signs of the joints' ranges.
# The trunk's curves are from the path's heading, and cover one step: the next is its mirror image.
pelvis:
  roll: {0: 0.5, 14: 3.5, 30: 0.8, 42: 0.2}
  pitch: {0: 1.5, 12: 1, 25: 1.5, 38: 2}
  yaw: {0: -5, 12: -4, 25: -0.5, 38: 3.5}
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
  pitch: {0: 18, 12: 14, 25: 3, 38: -8, 50: -12, 62: -8, 75: 3, 88: 14}
  yaw: {0: -6, 50: -12}
elbow_bend: {4: 14, 28: 20, 53: 35, 78: 22}

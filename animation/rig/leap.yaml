# The built-in leap, for an adult: one stride of the run, off the left foot and onto the right.
# Frames are the run's, 44.4 a second. `stance` and `swing` are as in run.yaml.
format_version: 1
take_off_rise_m: 0.08  # of the centre of mass, from the strike
left:
  strike: 0
  toe_off: 10
  stance: {strike_pitch_deg: -9, flat_from: 0.182, heel_rise_from: 0.5, strike_knee_deg: 19, toe_off_knee_deg: 18}
  # The trailing leg stretches back, folds over the obstacle and comes through.
  swing:
    percent: [12, 28, 46, 62, 74, 83, 92]
    hip: [20, 17, 2, -22, -42, -51, -47]
    knee: [42, 84, 112, 116, 104, 78, 41]
    ankle: [30, 26, 16, 6, -2, -8, -8]
    spread: [2, 5, 8, 7, 5, 4, 2]
right:
  strike: 27
  toe_off: 36
  stance: {strike_pitch_deg: 16, flat_from: 0.27, heel_rise_from: 0.52, strike_knee_deg: 17, toe_off_knee_deg: 20}
  # The leading knee drives up, and the foot reaches out over the obstacle and down.
  swing:
    percent: [9, 19, 30, 43, 58, 73, 87]
    hip: [13, -6, -42, -72, -74, -60, -43]
    knee: [52, 92, 108, 98, 68, 44, 31]
    ankle: [20, 12, 0, -6, -6, 2, 18]
    spread: [1.5, 3, 4, 4, 3, 2, 0]

# Above the legs the run plays on, slowly in the air: frames of the leap to frames of the run.
run_frame: {0: 0, 1: 1, 2: 2, 12: 12, 20: 14.5, 27: 18, 36: 27, 39: 30, 40: 31, 41: 32}
# These degrees are added to it, by frame.
back_pitch: {1: 0, 10: -2, 20: 10, 28: 6, 33: 8, 40: 0}
shoulders:
  - {roll: {1: 0, 12: 2, 23: 12, 30: 10, 40: 0}, pitch: {1: 0, 12: -42, 20: -48, 28: -24, 40: 0}}
  - {roll: {1: 0, 12: -8, 23: -22, 30: -14, 40: 0}, pitch: {1: 0, 12: 4, 20: 2, 28: 0, 40: 0}}
elbow_bends:
  - {1: 0, 12: -8, 21: -42, 30: -24, 40: 0}
  - {1: 0, 12: -8, 21: -26, 30: -14, 40: 0}

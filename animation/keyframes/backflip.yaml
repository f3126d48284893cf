# A standing back tuck that lands where it took off, for the humanoid and atlas.
# In flight, the centre and the root's angles are only a first guess: they follow from the tuck.
format_version: 1
height_m: 1.75
seconds: 2.4
loop: true
mirror: sides
balance: true
flights_s: [[0.85, 1.45]]
keys:
  - time_s: 0  # standing
    centre_m: &over_the_feet [0.04, 0, -0.002]
    root_deg: [0, 1, 0]
    joints_deg: &at_ease {chest: 0, head: 0, left_upper_arm: [7, 0, 0], left_forearm: -10}
    feet: {left_foot: &flat {at_m: [0, 0.01, 0]}}
  - time_s: 0.08
    centre_m: *over_the_feet
    root_deg: [0, 1, 0]
    joints_deg: *at_ease
  - time_s: 0.48  # sitting, with the arms back
    centre_m: [0.03, 0, -0.2]
    root_deg: [0, 28, 0]
    joints_deg: {chest: 16, head: -25, left_upper_arm: [12, 52, 0], left_forearm: -8}
  - time_s: 0.61  # the arms swing through at the bottom
    centre_m: [0, 0, -0.25]
    root_deg: [0, 24, 0]
    joints_deg: {chest: 10, left_upper_arm: [14, -25, 0], left_forearm: -22}
  - time_s: 0.72
    feet: {left_foot: *flat}
  - time_s: 0.75
    centre_m: [0, 0, -0.11]
    root_deg: [0, -2, 0]
    joints_deg: {left_upper_arm: [14, -125, 0]}
  - time_s: 0.85  # take-off: stretched, from the toes
    centre_m: [0, 0, 0.13]
    root_deg: [0, -28, 0]
    joints_deg:
      {chest: -10, head: -10, left_upper_arm: [14, -155, 0], left_forearm: -15,
       left_thigh: 0, left_shin: 25, left_foot: 35}
    feet: {left_foot: {at_m: [0, 0.01, 0], pitch_deg: 38}}
  - time_s: 0.88
    feet: {left_foot: free}
  - time_s: 1.09  # tucked, with the hands by the shins
    centre_m: [0, 0, 0.43]
    root_deg: [0, -165, 0]
    joints_deg: &tucked
      {chest: 36, head: 10, left_upper_arm: [10, -35, 0], left_forearm: -55,
       left_thigh: [2, -118, 0], left_shin: 135, left_foot: 30}
  - time_s: 1.26
    centre_m: [0.03, 0, 0.37]
    root_deg: [0, -245, 0]
    joints_deg: *tucked
  - time_s: 1.4  # open, reaching for the ground
    joints_deg: {left_thigh: [1, -78, 0], left_shin: 52, left_foot: 12}
    feet: {left_foot: free}
  - time_s: 1.45  # landing
    centre_m: [0.1, 0, -0.11]
    root_deg: [0, -315, 0]
    joints_deg:
      {chest: 22, head: -10, left_upper_arm: [22, -60, 0], left_forearm: -25,
       left_thigh: -80, left_shin: 55, left_foot: 0}
    feet: {left_foot: {at_m: [0, 0.01, 0], pitch_deg: 15}}
  - time_s: 1.49
    feet: {left_foot: *flat}
  - time_s: 1.6  # the deepest give
    centre_m: [0.06, 0, -0.29]
    root_deg: [0, -326, 0]
    joints_deg: {chest: 14, head: -25, left_upper_arm: [20, -100, 0], left_forearm: -12}
  - time_s: 1.9
    centre_m: [0.04, 0, -0.1]
    root_deg: [0, -345, 0]
    joints_deg: {left_upper_arm: [20, -70, 0]}
  - time_s: 2.26
    centre_m: *over_the_feet
    root_deg: [0, -359, 0]
    joints_deg: *at_ease

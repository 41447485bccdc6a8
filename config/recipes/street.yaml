# The shipped `street`: real LiDAR objects and clutter from seven sources, and simulated road users.
start_from: indoor
network: {patches: 24, dropout: 0.2}
shards: 3
augmentation: {stretch: 1.07, shift: 0.02, zoom: 1.03, mirror: true, turn: true, thin: 0.25, sensor: 0.25, drop_beams: 0.35,
  unplaced: 0.4, unsized: 0.02}
denoise: true
epochs: 1
min_steps: 5000
batch_size: 128
learning_rate: 2.0e-3
weight_decay: 0.1
muon: true
warmup: 0.05
label_smoothing: 0.03
balance: 0.15
no_class_share: 0.4
completion: 1.0
skeleton_share: 0.125
validation: 0.1
threshold: 0.35
max_size: 80.0

# The shipped `indoor`: household meshes and generated shapes, scanned in simulated rooms and on tables.
network: {preset: small, patch_points: 16, placement_input: true, decoder_depth: 0, spheres_per_patch: 4,
  hidden_spheres: 128, clutter_output: true, dropout: 0.05}
preprocessing: {points: 512, even_density: true, center_on_box: true, align_heading: true}
shards: 100
augmentation: {stretch: 1.07, shift: 0.01, zoom: 1.02, mirror: true, turn: true, thin: 0.15, sensor: 0.45, lose_legs: 0.45,
  scraps: 0.25}
denoise: true
epochs: 10
batch_size: 128
learning_rate: 3.0e-3
weight_decay: 0.05
muon: true
label_smoothing: 0.03
balance: 0.15
no_class_share: 0.3
class_weights: {chair: 1.6, table: 1.7, sofa: 2.1, cabinet: 1.15, box: 1.2, can: 1.2}
completion: 1.6
skeleton_weight: 0.7
skeleton_share: 0.2
mesh_weight: 0.2
validation: 0.03
threshold: 0.45
# About the diagonal of a small one. A piece of a sofa looks like a whole chair, which is the likelier thing to be shown.
min_sizes: {bathtub: 1.4, bed: 2.2, bookshelf: 1.0, curtain: 1.4, door: 1.5, person: 1.2, refrigerator: 1.4, sofa: 1.9}

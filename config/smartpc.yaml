# A parameter file to copy and edit: for `params_file:=`, `--params-file` and bag replay alike.
# The values are the defaults. docs/node.md and docs/sensors.md list the rest.
/**/smartpc:
  ros__parameters:
    # model: indoor               # street with the LiDAR preset; or the path of a weights file
    # classes: [bottle, bowl]     # answer with these only
    # up: [0.0, -1.0, 0.0]        # for a level camera without tf
    adaptation: stream
    device: auto
    threads: 0                    # automatic
    threshold: -1.0               # the model's own
    id_field: ""                  # intensity or rgb, if the segmenter keeps its ids there
    fixed_frame: ""               # odom, else base_link
    smoothing: 0.7
    # map_file: /home/robot/objects.json

/**/segmenter:
  ros__parameters:
    # body_box: [-0.5, -0.4, -1.0, 0.3, 0.4, 0.1]   # two corners, in the cloud's frame
    # up: [0.0, -1.0, 0.0]
    min_range: -1.0               # the preset's
    max_range: -1.0
    max_tilt: 20.0

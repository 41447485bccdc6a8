"""Sensors' messages as frames, for messages of rclpy and of rosbags alike."""

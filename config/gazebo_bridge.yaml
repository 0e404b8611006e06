# For ros_gz_bridge's `config_file`, and for the gazebo_bridge node where ros_gz is absent.
# These topics are the same for every robot. gazebo_sim adds an entry for each joint, camera and object.

# One way only: a two-way bridge of the clock stays silent.
- ros_topic_name: clock
  gz_topic_name: /clock
  ros_type_name: rosgraph_msgs/msg/Clock
  gz_type_name: gz.msgs.Clock
  direction: GZ_TO_ROS

- ros_topic_name: gazebo/joint_states
  gz_topic_name: /joint_states
  ros_type_name: sensor_msgs/msg/JointState
  gz_type_name: gz.msgs.Model
  direction: GZ_TO_ROS

- ros_topic_name: gazebo/odometry
  gz_topic_name: /odometry
  ros_type_name: nav_msgs/msg/Odometry
  gz_type_name: gz.msgs.Odometry
  direction: GZ_TO_ROS

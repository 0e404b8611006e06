<?xml version="1.0"?>
<!-- A differential-drive base with a six-joint arm, a two-finger gripper and two cameras, all of primitives. -->
<robot name="kitchen_robot">
  <material name="white"><color rgba="0.9 0.9 0.92 1"/></material>
  <material name="dark"><color rgba="0.16 0.17 0.2 1"/></material>
  <material name="teal"><color rgba="0.1 0.5 0.55 1"/></material>
  <link name="base_link">
    <inertial><origin xyz="-0.02 0 0.17"/><mass value="45"/><inertia ixx="1.4" iyy="1.4" izz="1.5" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.15"/><geometry><cylinder radius="0.27" length="0.22"/></geometry><material name="white"/></visual>
    <collision><origin xyz="0 0 0.15"/><geometry><cylinder radius="0.27" length="0.22"/></geometry></collision>
    <visual><origin xyz="0 0 0.12"/><geometry><cylinder radius="0.275" length="0.04"/></geometry><material name="teal"/></visual>
  </link>

  <link name="left_wheel">
    <inertial><origin xyz="0 0 0"/><mass value="1.5"/><inertia ixx="0.004" iyy="0.006" izz="0.004" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.08"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.08"/></geometry></collision>
  </link>
  <joint name="left_wheel_joint" type="continuous">
    <parent link="base_link"/><child link="left_wheel"/><origin xyz="0 0.2 0.08"/><axis xyz="0 1 0"/>
    <limit effort="30" velocity="20"/>
  </joint>

  <link name="right_wheel">
    <inertial><origin xyz="0 0 0"/><mass value="1.5"/><inertia ixx="0.004" iyy="0.006" izz="0.004" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.08"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.08"/></geometry></collision>
  </link>
  <joint name="right_wheel_joint" type="continuous">
    <parent link="base_link"/><child link="right_wheel"/><origin xyz="0 -0.2 0.08"/><axis xyz="0 1 0"/>
    <limit effort="30" velocity="20"/>
  </joint>

  <link name="front_caster">
    <inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.03"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.03"/></geometry></collision>
  </link>
  <joint name="front_caster_joint" type="fixed">
    <parent link="base_link"/><child link="front_caster"/><origin xyz="0.22 0 0.0305"/>
  </joint>

  <link name="rear_caster">
    <inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.03"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.03"/></geometry></collision>
  </link>
  <joint name="rear_caster_joint" type="fixed">
    <parent link="base_link"/><child link="rear_caster"/><origin xyz="-0.22 0 0.03"/>
  </joint>

  <link name="torso">
    <inertial><origin xyz="0 0 0.25"/><mass value="5"/><inertia ixx="0.14" iyy="0.14" izz="0.02" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.26"/><geometry><cylinder radius="0.08" length="0.52"/></geometry><material name="white"/></visual>
    <collision><origin xyz="0 0 0.26"/><geometry><cylinder radius="0.08" length="0.52"/></geometry></collision>
  </link>
  <joint name="torso_joint" type="fixed">
    <parent link="base_link"/><child link="torso"/><origin xyz="0.05 0 0.26"/>
  </joint>

  <link name="mast">
    <inertial><origin xyz="0 0 0.65"/><mass value="1"/><inertia ixx="0.14" iyy="0.14" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.65"/><geometry><cylinder radius="0.018" length="1.3"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.65"/><geometry><cylinder radius="0.018" length="1.3"/></geometry></collision>
    <visual><origin xyz="0.09 -0.09 1.31" rpy="0 0 -0.7854"/><geometry><box size="0.29 0.03 0.03"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0.09 -0.09 1.31" rpy="0 0 -0.7854"/><geometry><box size="0.29 0.03 0.03"/></geometry></collision>
  </link>
  <joint name="mast_joint" type="fixed">
    <parent link="base_link"/><child link="mast"/><origin xyz="-0.02 0.23 0.26"/>
  </joint>

  <link name="head">
    <inertial><origin xyz="0 0 0"/><mass value="0.4"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0"/><geometry><box size="0.07 0.13 0.06"/></geometry><material name="teal"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><box size="0.07 0.13 0.06"/></geometry></collision>
  </link>
  <joint name="head_joint" type="fixed">
    <parent link="mast"/><child link="head"/><origin xyz="0.23 -0.23 1.33" rpy="0 1.12 0"/>
  </joint>
  <link name="head_camera"/>
  <joint name="head_camera_joint" type="fixed">
    <parent link="head"/><child link="head_camera"/><origin xyz="0.04 0 0" rpy="-1.5708 0 -1.5708"/>
  </joint>

  <link name="shoulder">
    <inertial><origin xyz="0 0 0.06"/><mass value="1.5"/><inertia ixx="0.004" iyy="0.004" izz="0.004" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.06"/><geometry><cylinder radius="0.06" length="0.12"/></geometry><material name="teal"/></visual>
    <collision><origin xyz="0 0 0.06"/><geometry><cylinder radius="0.06" length="0.12"/></geometry></collision>
  </link>
  <joint name="shoulder_pan" type="revolute">
    <parent link="torso"/><child link="shoulder"/><origin xyz="0 0 0.52"/><axis xyz="0 0 1"/>
    <limit lower="-2.6" upper="2.6" effort="120" velocity="2"/>
  </joint>

  <link name="upper_arm">
    <inertial><origin xyz="0 0 0.25"/><mass value="2"/><inertia ixx="0.045" iyy="0.045" izz="0.002" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.25"/><geometry><cylinder radius="0.04" length="0.5"/></geometry><material name="white"/></visual>
    <collision><origin xyz="0 0 0.25"/><geometry><cylinder radius="0.04" length="0.5"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.055" length="0.13"/></geometry><material name="dark"/></visual>
  </link>
  <joint name="shoulder_lift" type="revolute">
    <parent link="shoulder"/><child link="upper_arm"/><origin xyz="0 0 0.12"/><axis xyz="0 1 0"/>
    <limit lower="-1.2" upper="2.0" effort="120" velocity="2"/>
  </joint>

  <link name="elbow">
    <inertial><origin xyz="0 0 0.08"/><mass value="0.8"/><inertia ixx="0.004" iyy="0.004" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.1"/><geometry><cylinder radius="0.036" length="0.2"/></geometry><material name="white"/></visual>
    <collision><origin xyz="0 0 0.1"/><geometry><cylinder radius="0.036" length="0.2"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.048" length="0.1"/></geometry><material name="teal"/></visual>
  </link>
  <joint name="elbow_flex" type="revolute">
    <parent link="upper_arm"/><child link="elbow"/><origin xyz="0 0 0.5"/><axis xyz="0 1 0"/>
    <limit lower="0.15" upper="2.65" effort="80" velocity="2"/>
  </joint>

  <link name="forearm">
    <inertial><origin xyz="0 0 0.15"/><mass value="0.7"/><inertia ixx="0.006" iyy="0.006" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.15"/><geometry><cylinder radius="0.03" length="0.3"/></geometry><material name="white"/></visual>
    <collision><origin xyz="0 0 0.15"/><geometry><cylinder radius="0.03" length="0.3"/></geometry></collision>
  </link>
  <joint name="forearm_roll" type="revolute">
    <parent link="elbow"/><child link="forearm"/><origin xyz="0 0 0.2"/><axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" effort="30" velocity="3"/>
  </joint>

  <link name="wrist">
    <inertial><origin xyz="0 0 0.04"/><mass value="0.4"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.05"/><geometry><cylinder radius="0.028" length="0.1"/></geometry><material name="white"/></visual>
    <collision><origin xyz="0 0 0.05"/><geometry><cylinder radius="0.028" length="0.1"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.038" length="0.08"/></geometry><material name="teal"/></visual>
  </link>
  <joint name="wrist_flex" type="revolute">
    <parent link="forearm"/><child link="wrist"/><origin xyz="0 0 0.3"/><axis xyz="0 1 0"/>
    <limit lower="-2.1" upper="2.1" effort="30" velocity="3"/>
  </joint>

  <link name="palm">
    <inertial><origin xyz="0 0 0.02"/><mass value="0.4"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.02"/><geometry><box size="0.04 0.125 0.04"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.02"/><geometry><box size="0.04 0.125 0.04"/></geometry></collision>
    <visual><origin xyz="-0.037 0 0.0125"/><geometry><box size="0.035 0.03 0.025"/></geometry><material name="teal"/></visual>
    <collision><origin xyz="-0.037 0 0.0125"/><geometry><box size="0.035 0.03 0.025"/></geometry></collision>
  </link>
  <joint name="wrist_roll" type="revolute">
    <parent link="wrist"/><child link="palm"/><origin xyz="0 0 0.1"/><axis xyz="0 0 1"/>
    <limit lower="-3.1" upper="3.1" effort="20" velocity="3"/>
  </joint>

  <link name="left_finger">
    <inertial><origin xyz="0 0.005 0.04"/><mass value="0.1"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0.005 0.04"/><geometry><box size="0.026 0.01 0.08"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0.005 0.04"/><geometry><box size="0.026 0.01 0.08"/></geometry></collision>
  </link>
  <joint name="left_finger_joint" type="prismatic">
    <parent link="palm"/><child link="left_finger"/><origin xyz="0 0 0.04"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.05" effort="15" velocity="0.3"/>
  </joint>

  <link name="right_finger">
    <inertial><origin xyz="0 -0.005 0.04"/><mass value="0.1"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 -0.005 0.04"/><geometry><box size="0.026 0.01 0.08"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 -0.005 0.04"/><geometry><box size="0.026 0.01 0.08"/></geometry></collision>
  </link>
  <joint name="right_finger_joint" type="prismatic">
    <parent link="palm"/><child link="right_finger"/><origin xyz="0 0 0.04"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.05" effort="15" velocity="0.3"/><mimic joint="left_finger_joint"/>
  </joint>

  <link name="tool"/>
  <joint name="tool_joint" type="fixed">
    <parent link="palm"/><child link="tool"/><origin xyz="0 0 0.11"/>
  </joint>
  <link name="wrist_camera"/>
  <joint name="wrist_camera_joint" type="fixed">
    <parent link="palm"/><child link="wrist_camera"/><origin xyz="-0.05 0 0.03" rpy="0 0 -1.5708"/>
  </joint>
</robot>

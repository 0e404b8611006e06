<!-- What both simulators share. The including file then starts its simulator. -->
<launch>
  <arg name="robot" default="$(find-pkg-share embodied_ros)/config/kitchen_robot.yaml" description="The robot file."/>
  <arg name="world" default="$(find-pkg-share embodied_ros)/config/kitchen.yaml" description="The world file."/>
  <arg name="skills" default="$(find-pkg-share embodied_ros)/config/skills.yaml" description="The skills file."/>
  <arg name="namespace" default="/" description="Of every node."/>
  <arg name="seed" default="0" description="Varies the objects' poses, the lighting and the colours of surfaces."/>
  <arg name="odometry_drift" default="0.0" description="The share by which odometry is off."/>
  <arg name="truth_topic" default="object_poses" description="For the true poses. Change it when a detector runs."/>
  <arg name="graph" default="true" description="False starts the simulator alone, to try robot.launch.xml on it."/>
  <arg name="local" default="true" description="Keep all traffic on this machine."/>
  <arg name="policy" default="auto"
       description="rt1, rt2, a checkpoint's folder, or none for the classical skills. auto is rt1 for the bundled robot in the bundled kitchen, and otherwise none."/>
  <arg name="affordance" default="auto"
       description="A checkpoint's folder, or none. auto is the shipped one for a shipped policy."/>
  <arg name="detector" default="auto"
       description="As for the robot launch file. auto is the shipped value model for a shipped policy with the bundled world and skills, and otherwise none."/>
  <arg name="world_model" default="auto"
       description="A checkpoint's folder, or none. auto is the shipped one for the bundled robot in the bundled kitchen."/>

  <group scoped="false" if="$(equals $(var robot) $(find-pkg-share embodied_ros)/config/kitchen_robot.yaml)">
    <group scoped="false" if="$(equals $(var world) $(find-pkg-share embodied_ros)/config/kitchen.yaml)">
      <let name="policy" value="rt1" if="$(equals $(var policy) auto)"/>
      <let name="world_model" value="world" if="$(equals $(var world_model) auto)"/>
    </group>
  </group>
  <let name="policy" value="none" if="$(equals $(var policy) auto)"/>
  <let name="world_model" value="none" if="$(equals $(var world_model) auto)"/>
  <group scoped="false" if="$(equals $(var affordance) auto)">
    <let name="affordance" value="none"/>
    <let name="affordance" value="affordance" if="$(equals $(var policy) rt1)"/>
    <let name="affordance" value="affordance" if="$(equals $(var policy) rt2)"/>
  </group>
  <group scoped="false" if="$(equals $(var detector) auto)">
    <let name="detector" value="none"/>
    <group scoped="false" if="$(equals $(var affordance) affordance)">
      <group scoped="false" if="$(equals $(var world) $(find-pkg-share embodied_ros)/config/kitchen.yaml)">
        <let name="detector" value="value" if="$(equals $(var skills) $(find-pkg-share embodied_ros)/config/skills.yaml)"/>
      </group>
    </group>
  </group>
  <group scoped="false" if="$(var local)">
    <set_env name="ROS_AUTOMATIC_DISCOVERY_RANGE" value="LOCALHOST"/>
    <set_env name="ROS_STATIC_PEERS" value=""/>
    <set_env name="FASTDDS_DEFAULT_PROFILES_FILE" value="$(find-pkg-share embodied_ros)/config/fastdds_local.xml"/>
    <set_env name="FASTRTPS_DEFAULT_PROFILES_FILE" value="$(env FASTDDS_DEFAULT_PROFILES_FILE)"
             if="$(equals $(env ROS_DISTRO none) jazzy)"/>
    <set_env name="GZ_IP" value="127.0.0.1"/>
  </group>

  <include file="$(find-pkg-share embodied_ros)/launch/parts/graph.launch.xml" if="$(var graph)">
    <arg name="role" value="all"/>
    <arg name="armed" value="true"/>
    <arg name="use_sim_time" value="true"/>
    <!-- The world state lasts as long as the simulated room does. -->
    <arg name="state_file" value="$(log_dir)/world_state.json"/>
  </include>
</launch>

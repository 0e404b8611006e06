<!-- The nodes, which are the same for every robot. The including file sets robot, world, skills, namespace,
     role, armed, use_sim_time, state_file, policy, affordance, detector and world_model. -->
<launch>
  <arg name="model" default="" description="The planner's language model, if not the default."/>
  <arg name="planner_parameters" default="$(find-pkg-share embodied_ros)/config/planner.yaml"
       description="A ROS parameter file for the planner."/>
  <arg name="policy_parameters" default="$(find-pkg-share embodied_ros)/config/policy.yaml"
       description="A ROS parameter file for vla_controller."/>
  <arg name="detector_parameters" default="$(find-pkg-share embodied_ros)/config/detector.yaml"
       description="A ROS parameter file for gvl_detector."/>
  <arg name="world_model_parameters" default="$(find-pkg-share embodied_ros)/config/world_model.yaml"
       description="A ROS parameter file for world_model."/>
  <arg name="markers" default="false" description="Publish object_poses from the markers that a camera sees."/>
  <arg name="marker_camera" default="" description="That camera, if not the default."/>
  <arg name="moveit" default="false" description="Start moveit_skills."/>
  <arg name="record" default="none" description="A dataset's folder starts the recorder."/>
  <arg name="record_runs" default="false" description="It then also records the planner's own steps."/>
  <arg name="recorder_parameters" default="$(find-pkg-share embodied_ros)/config/recorder.yaml"
       description="A ROS parameter file for the recorder."/>
  <arg name="page" default="false" description="Serve the live page."/>
  <arg name="page_port" default="8080" description="Its port, on loopback."/>

  <group unless="$(equals $(var role) models)">
    <node pkg="embodied_ros" exec="motion_gate" namespace="$(var namespace)" output="screen" on_exit="shutdown">
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="armed" value="$(var armed)"/>
      <param name="record_file" value="$(log_dir)/motion_gate.jsonl" type="str"/>
    </node>
    <include file="$(find-pkg-share embodied_ros)/launch/parts/skill_server.launch.xml">
      <arg name="executable" value="navigate_skill"/>
    </include>
    <include file="$(find-pkg-share embodied_ros)/launch/parts/skill_server.launch.xml">
      <arg name="executable" value="arm_skills"/>
    </include>
    <include file="$(find-pkg-share embodied_ros)/launch/parts/skill_server.launch.xml" if="$(var moveit)">
      <arg name="executable" value="moveit_skills"/>
    </include>
    <node pkg="embodied_ros" exec="marker_poses" namespace="$(var namespace)" output="screen" if="$(var markers)"
          respawn="true" respawn_delay="1.0" respawn_max_retries="100">
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="world" value="$(var world)" type="str"/>
      <param name="camera" value="$(var marker_camera)" type="str"/>
    </node>
    <node pkg="embodied_ros" exec="recorder" namespace="$(var namespace)" output="screen"
          unless="$(equals $(var record) none)" respawn="true" respawn_delay="1.0" respawn_max_retries="100">
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="dataset" value="$(var record)" type="str"/>
      <param name="runs" value="$(var record_runs)"/>
      <param from="$(var recorder_parameters)"/>
    </node>
  </group>

  <let name="policy_server" value="arm_skills"/>
  <group scoped="false" unless="$(equals $(var policy) none)">
    <let name="policy_server" value="vla_controller"/>
    <node pkg="embodied_ros" exec="vla_controller" namespace="$(var namespace)" output="screen"
          unless="$(equals $(var role) robot)" respawn="true" respawn_delay="1.0" respawn_max_retries="100">
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="world" value="$(var world)" type="str"/>
      <param name="policy" value="$(var policy)" type="str"/>
      <param name="affordance" value="$(var affordance)" type="str"/>
      <param name="record_file" value="$(log_dir)/vla_controller.jsonl" type="str"/>
      <param from="$(var policy_parameters)"/>
    </node>
  </group>

  <group unless="$(equals $(var detector) none)">
    <let name="detector" value="none" if="$(equals $(var detector) examples)"/>
    <node pkg="embodied_ros" exec="gvl_detector" namespace="$(var namespace)" output="screen"
          unless="$(equals $(var role) robot)" respawn="true" respawn_delay="1.0" respawn_max_retries="100">
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="skills" value="$(var skills)" type="str"/>
      <param name="model" value="$(var detector)" type="str"/>
      <param from="$(var detector_parameters)"/>
    </node>
  </group>

  <group unless="$(equals $(var world_model) none)">
    <node pkg="embodied_ros" exec="world_model" namespace="$(var namespace)" output="screen"
          unless="$(equals $(var role) robot)" respawn="true" respawn_delay="1.0" respawn_max_retries="100">
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="model" value="$(var world_model)" type="str"/>
      <param from="$(var world_model_parameters)"/>
    </node>
  </group>

  <node pkg="embodied_ros" exec="live_page" namespace="$(var namespace)" output="screen" if="$(var page)"
        respawn="true" respawn_delay="1.0" respawn_max_retries="100">
    <param name="use_sim_time" value="$(var use_sim_time)"/>
    <param name="robot" value="$(var robot)" type="str"/>
    <param name="world" value="$(var world)" type="str"/>
    <param name="port" value="$(var page_port)"/>
  </node>

  <node pkg="embodied_ros" exec="saycan_planner" namespace="$(var namespace)" output="screen"
        unless="$(equals $(var role) robot)" respawn="true" respawn_delay="1.0" respawn_max_retries="100">
    <param name="world" value="$(var world)" type="str"/>
    <param name="skills" value="$(var skills)" type="str"/>
    <param name="model" value="$(var model)" type="str"/>
    <param name="state_file" value="$(var state_file)" type="str"/>
    <param name="policy_server" value="$(var policy_server)" type="str"/>
    <param name="detector" value="$(not $(equals $(var detector) none))"/>
    <param from="$(var planner_parameters)"/>
  </node>
</launch>

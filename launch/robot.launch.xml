<!-- The whole system on a physical robot whose drivers are running. It starts disarmed, in a dry run. -->
<launch>
  <arg name="robot" description="The robot file."/>
  <arg name="world" description="The world file."/>
  <arg name="skills" default="$(find-pkg-share embodied_ros)/config/skills.yaml" description="The skills file."/>
  <arg name="namespace" default="/" description="Of every node."/>
  <arg name="role" default="all" description="robot starts the gate and the skills, and models the planner, the policy, the detector and the world model.">
    <choice value="all"/>
    <choice value="robot"/>
    <choice value="models"/>
  </arg>
  <arg name="use_sim_time" default="false" description="True when a simulator stands in for the robot."/>
  <arg name="state_file" default="" description="Where the planner keeps the world state, if not the default."/>
  <arg name="policy" default="none" description="A checkpoint that picks and places, or none for the classical skills."/>
  <arg name="affordance" default="none" description="A checkpoint that tells when the policy can pick, or none."/>
  <arg name="detector" default="none"
       description="A tuned value model that checks each pick and place; examples for a detector without one, which uses the skills' examples or a VLM; or none."/>
  <arg name="world_model" default="none" description="A checkpoint that serves imagine_rollout, or none."/>

  <include file="$(find-pkg-share embodied_ros)/launch/parts/graph.launch.xml">
    <arg name="armed" value="false"/>
  </include>
</launch>

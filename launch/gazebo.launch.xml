<!-- The whole system on Gazebo. gazebo_sim starts Gazebo and the bridge, and ends them. -->
<launch>
  <arg name="gui" default="false" description="Show Gazebo's window."/>

  <include file="$(find-pkg-share embodied_ros)/launch/parts/simulation.launch.xml"/>
  <node pkg="embodied_ros" exec="gazebo_sim" namespace="$(var namespace)" output="screen" on_exit="shutdown">
    <param name="robot" value="$(var robot)" type="str"/>
    <param name="world" value="$(var world)" type="str"/>
    <param name="seed" value="$(var seed)"/>
    <param name="odometry_drift" value="$(var odometry_drift)"/>
    <param name="gui" value="$(var gui)"/>
    <remap from="object_poses" to="$(var truth_topic)"/>
  </node>
</launch>

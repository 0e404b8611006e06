<!-- The whole system on the embedded MuJoCo simulator. -->
<launch>
  <include file="$(find-pkg-share embodied_ros)/launch/parts/simulation.launch.xml"/>
  <node pkg="embodied_ros" exec="mujoco_sim" namespace="$(var namespace)" output="screen" on_exit="shutdown">
    <param name="robot" value="$(var robot)" type="str"/>
    <param name="world" value="$(var world)" type="str"/>
    <param name="seed" value="$(var seed)"/>
    <param name="odometry_drift" value="$(var odometry_drift)"/>
    <remap from="object_poses" to="$(var truth_topic)"/>
  </node>
</launch>

<!-- A skill server. The including file names its executable. -->
<launch>
  <node pkg="embodied_ros" exec="$(var executable)" namespace="$(var namespace)" output="screen"
        respawn="true" respawn_delay="1.0" respawn_max_retries="100">
    <param name="use_sim_time" value="$(var use_sim_time)"/>
    <param name="robot" value="$(var robot)" type="str"/>
    <param name="world" value="$(var world)" type="str"/>
  </node>
</launch>

cmake_minimum_required(VERSION 3.20)
project(embodied_ros)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(action_msgs REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)
find_package(trajectory_msgs REQUIRED)
include(cmake/ros_wheels.cmake)

file(GLOB interfaces RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces}
  DEPENDENCIES builtin_interfaces geometry_msgs sensor_msgs std_msgs trajectory_msgs)

# rosidl has already called ament_python_install_package() for this name, with an empty __init__.py like ours.
# An editable pip install leaves generated code in the checkout, which must not replace what is built here.
install(DIRECTORY ${PROJECT_NAME}/ DESTINATION "${PYTHON_INSTALL_DIR}/${PROJECT_NAME}"
  PATTERN "__pycache__" EXCLUDE PATTERN "*.so" EXCLUDE
  PATTERN "msg" EXCLUDE PATTERN "srv" EXCLUDE PATTERN "action" EXCLUDE)
install(DIRECTORY launch config DESTINATION share/${PROJECT_NAME})

function(install_program name module destination)
  configure_file(cmake/program.sh.in programs/${name} @ONLY)
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/programs/${name} DESTINATION ${destination})
endfunction()

foreach(node arm_skills gazebo_sim gvl_detector live_page marker_poses motion_gate moveit_skills mujoco_sim
    navigate_skill recorder saycan_planner vla_controller world_model)
  install_program(${node} ${PROJECT_NAME}.nodes.${node} lib/${PROJECT_NAME})
endforeach()
install_program(embodied-ros ${PROJECT_NAME}.cli.main bin)

ament_export_dependencies(rosidl_default_runtime)
ament_package()

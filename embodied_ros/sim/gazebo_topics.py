"""The topics that join Gazebo to ROS, in ros_gz_bridge's configuration format."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from pydantic import RootModel

from embodied_ros.config import Name, Section, load_yaml
from embodied_ros.files import bundled

JOINT_STATES, ODOMETRY, OBJECT_POSE = "gazebo/joint_states", "gazebo/odometry", "gazebo/object_pose"


class Route(Section):
    """One entry of a bridge file."""

    ros_topic_name: Name
    gz_topic_name: Name
    ros_type_name: Name
    gz_type_name: Name
    direction: Literal["GZ_TO_ROS", "ROS_TO_GZ"]
    lazy: bool = False
    """Subscribe only while someone listens at the other end."""


def read_routes(path: Path | str) -> list[Route]:
    return load_yaml(path, RootModel[list[Route]]).root  # type: ignore[type-var]


# Topics and models go by number, because the names in a user's files need not be valid ones.
def joint_topic(index: int) -> str:
    return f"gazebo/joint_{index}/command"


def camera_topic(index: int) -> str:
    return f"/camera_{index}/image"


def object_model(index: int) -> str:
    return f"object_{index}"


def all_routes(joints: int, objects: int, cameras: Iterable[tuple[str, str]]) -> list[Mapping[str, object]]:
    """The bundled file's entries, and those of one robot and room. `cameras` are ROS topics of images and infos."""
    routes = read_routes(bundled("gazebo_bridge.yaml"))
    for topic in map(joint_topic, range(joints)):
        routes.append(_route(topic, f"/{topic}", "std_msgs/msg/Float64", "Double", direction="ROS_TO_GZ"))
    for model in map(object_model, range(objects)):
        routes.append(_route(OBJECT_POSE, f"/model/{model}/pose", "geometry_msgs/msg/TransformStamped", "Pose"))
    for index, (images, infos) in enumerate(cameras):
        source = camera_topic(index)
        info_source = source.replace("image", "camera_info")
        routes.append(_route(images, source, "sensor_msgs/msg/Image", "Image", lazy=True))
        routes.append(_route(infos, info_source, "sensor_msgs/msg/CameraInfo", "CameraInfo", lazy=True))
    return [route.model_dump() for route in routes]


def _route(
    ros_topic: str,
    gz_topic: str,
    ros_type: str,
    gz_type: str,
    direction: Literal["GZ_TO_ROS", "ROS_TO_GZ"] = "GZ_TO_ROS",
    lazy: bool = False,
) -> Route:
    return Route(
        ros_topic_name=ros_topic,
        gz_topic_name=gz_topic,
        ros_type_name=ros_type,
        gz_type_name=f"gz.msgs.{gz_type}",
        direction=direction,
        lazy=lazy,
    )

"""The `gazebo_bridge` node: what `gazebo_sim` needs of ros_gz_bridge, through gz.transport's Python bindings."""

import array
import importlib
import sys
from collections.abc import Callable
from typing import Any

from builtin_interfaces.msg import Time
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Float64, Header

from embodied_ros.errors import ConfigError, unknown
from embodied_ros.nodes.parameters import GazeboBridgeParameters
from embodied_ros.nodes.runtime import BaseNode, run_node
from embodied_ros.sim.gazebo_topics import Route, read_routes

_EVERY_STEP = ("gz.msgs.Clock", "gz.msgs.Model")
"""Gazebo sends these on every physics step. They are thinned before they reach Python."""
_THINNED_HZ = 55


def _time(time: Any) -> Time:
    return Time(sec=time.sec, nanosec=time.nsec)


def _tagged(header: Any, key: str) -> str:
    return next((pair.value[0].replace("::", "/") for pair in header.data if pair.key == key and pair.value), "")


def _header(message: Any) -> Header:
    return Header(stamp=_time(message.header.stamp), frame_id=_tagged(message.header, "frame_id"))


def _copy(source: Any, target: Any, fields: str = "xyz") -> None:
    for field in fields:
        setattr(target, field, getattr(source, field))


def _clock(clock: Any) -> Clock:
    return Clock(clock=_time(clock.sim))


def _joint_state(model: Any) -> JointState:
    return JointState(
        header=_header(model),
        name=[joint.name for joint in model.joint],
        position=[joint.axis1.position for joint in model.joint],
        velocity=[joint.axis1.velocity for joint in model.joint],
    )


def _odometry(odometry: Any) -> Odometry:
    message = Odometry(header=_header(odometry), child_frame_id=_tagged(odometry.header, "child_frame_id"))
    _copy(odometry.pose.position, message.pose.pose.position)
    _copy(odometry.pose.orientation, message.pose.pose.orientation, "xyzw")
    _copy(odometry.twist.linear, message.twist.twist.linear)
    _copy(odometry.twist.angular, message.twist.twist.angular)
    return message


def _transform(pose: Any) -> TransformStamped:
    message = TransformStamped(header=_header(pose), child_frame_id=_tagged(pose.header, "child_frame_id"))
    _copy(pose.position, message.transform.translation)
    _copy(pose.orientation, message.transform.rotation, "xyzw")
    return message


def _image(image: Any) -> Image:
    message = Image(header=_header(image), height=image.height, width=image.width, encoding="rgb8", step=image.step)
    message.data = array.array("B", image.data)
    return message


def _camera_info(info: Any) -> CameraInfo:
    return CameraInfo(
        header=_header(info),
        height=info.height,
        width=info.width,
        distortion_model="plumb_bob",
        d=list(info.distortion.k),
        k=list(info.intrinsics.k),
        r=list(info.rectification_matrix),
        p=list(info.projection.p),
    )


_CONVERSIONS: dict[str, tuple[type, str, Callable[[Any], Any]]] = {
    # The ROS type, the module of the Gazebo type, and the conversion. One to Gazebo gives the message's fields.
    "rosgraph_msgs/msg/Clock gz.msgs.Clock GZ_TO_ROS": (Clock, "clock", _clock),
    "sensor_msgs/msg/JointState gz.msgs.Model GZ_TO_ROS": (JointState, "model", _joint_state),
    "nav_msgs/msg/Odometry gz.msgs.Odometry GZ_TO_ROS": (Odometry, "odometry", _odometry),
    "geometry_msgs/msg/TransformStamped gz.msgs.Pose GZ_TO_ROS": (TransformStamped, "pose", _transform),
    "sensor_msgs/msg/Image gz.msgs.Image GZ_TO_ROS": (Image, "image", _image),
    "sensor_msgs/msg/CameraInfo gz.msgs.CameraInfo GZ_TO_ROS": (CameraInfo, "camera_info", _camera_info),
    "std_msgs/msg/Float64 gz.msgs.Double ROS_TO_GZ": (Float64, "double", lambda number: {"data": number.data}),
}


class GazeboBridge(BaseNode):
    def __init__(self) -> None:
        super().__init__("gazebo_bridge")
        parameters = self.read_parameters(GazeboBridgeParameters)
        routes = read_routes(parameters.config_file)
        if parameters.bindings:
            sys.path.insert(0, parameters.bindings)  # First, so that the messages get the protobuf they were made for.
        try:
            self._transport = importlib.import_module("gz.transport")
        except ImportError as error:
            raise ConfigError(f"Gazebo's Python bindings do not import: {error}") from None
        self._gazebo = self._transport.Node()
        self._sources: list[tuple[Route, Any, Callable[[], Any]]] = []
        self._subscribed: set[str] = set()
        for route in routes:
            self._add(route)
        self._follow_demand()
        self.every(0.2, self._follow_demand)

    def close(self) -> None:
        self.closing.set()
        for topic in self._subscribed:
            self._gazebo.unsubscribe(topic)

    def _add(self, route: Route) -> None:
        if (key := f"{route.ros_type_name} {route.gz_type_name} {route.direction}") not in _CONVERSIONS:
            raise ConfigError(f"{route.ros_topic_name}: {unknown('conversion', key, _CONVERSIONS)}")
        ros_type, module, convert = _CONVERSIONS[key]
        gz_type = getattr(importlib.import_module(f"gz.msgs.{module}_pb2"), route.gz_type_name.rpartition(".")[2])
        if route.direction == "ROS_TO_GZ":
            outlet = self._gazebo.advertise(route.gz_topic_name, gz_type)
            self.create_subscription(
                ros_type, route.ros_topic_name, lambda message: outlet.publish(gz_type(**convert(message))), 1
            )
            return
        publisher = self.create_publisher(ros_type, route.ros_topic_name, 2)
        options = self._transport.SubscribeOptions()
        if route.gz_type_name in _EVERY_STEP:
            options.msgs_per_sec = _THINNED_HZ

        def forward(message: Any) -> None:
            if not self.closing.is_set():
                publisher.publish(convert(message))

        self._sources.append(
            (route, publisher, lambda: self._gazebo.subscribe(gz_type, route.gz_topic_name, forward, options))
        )

    def _follow_demand(self) -> None:
        """Gazebo renders a camera only while it has a subscriber."""
        for route, publisher, subscribe in self._sources:
            topic, wanted = route.gz_topic_name, not route.lazy or publisher.get_subscription_count()
            if wanted and topic not in self._subscribed:
                subscribe()
                self._subscribed.add(topic)
            elif not wanted and topic in self._subscribed:
                self._gazebo.unsubscribe(topic)
                self._subscribed.remove(topic)


if __name__ == "__main__":
    run_node(GazeboBridge)

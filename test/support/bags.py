"""Bags of the kitchen robot, whose images and joints both tell the time."""

import contextlib
import dataclasses

import cv2
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

START_S = 1_700_000_000.0
PAN_RAD_S = 0.1


def pan_rad(time_s):
    return PAN_RAD_S * abs((time_s + 8) % 32 - 16) - 8 * PAN_RAD_S


def streams(robot, seconds, size_px=(64, 48), lost=lambda topic, time_s: False, jpeg=False, scene=None):
    """Each message's arrival, topic, type, stamp and fields. Images come late, and red is 20 times the seconds."""
    found = []
    for time_s in np.arange(0, seconds, 0.02):
        finger = np.interp(time_s, (2, 2.4), (0.05, 0.03))  # It closes on something.
        joints = robot.arm.stow | {"shoulder_pan": -pan_rad(time_s), robot.gripper.joint: finger}
        fields = {"name": list(joints), "position": np.array([*joints.values()])}
        found.append(
            (time_s, "/joint_states", "JointState", time_s, fields | {"velocity": np.zeros(0), "effort": np.zeros(0)})
        )
    for camera, phase_s, late_s in (("head", 0.0, 0.3), ("wrist", 0.013, 0.05)):
        for time_s in np.arange(phase_s, seconds, 1 / 30):

            def fields(time_s=time_s):
                pixels = (
                    np.zeros((*size_px[::-1], 3), np.uint8) if scene is None else np.roll(scene, int(30 * time_s), 1)
                )
                pixels[..., 2] = round(20 * time_s) % 256
                if jpeg:
                    return {"format": "bgr8; jpeg compressed bgr8", "data": cv2.imencode(".jpg", pixels)[1].ravel()}
                shape = {"width": size_px[0], "height": size_px[1], "step": 3 * size_px[0], "is_bigendian": 0}
                return shape | {"encoding": "bgr8", "data": pixels.ravel()}

            topic = f"/{camera}_camera/image_raw" + "/compressed" * jpeg
            found.append((time_s + late_s, topic, "CompressedImage" if jpeg else "Image", time_s, fields))
    return [each for each in found if not lost(each[1], each[3])]


def write_bag(path, messages, kind="mcap", tasks=()):
    """`kind` is mcap, sqlite3 or ros1."""
    store = get_typestore(Stores.ROS1_NOETIC if kind == "ros1" else Stores.ROS2_JAZZY)
    if kind == "ros1":
        writer, serialize = rosbag1.Writer(path), store.serialize_ros1
    else:
        writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[kind.upper()])
        serialize = store.serialize_cdr
    header, stamp = store.types["std_msgs/msg/Header"], store.types["builtin_interfaces/msg/Time"]
    blank, connections = {"seq": 0} if len(dataclasses.fields(header)) > 3 else {}, {}
    texts = [(time_s, "/task", "String", None, {"data": text}) for time_s, text in tasks]
    with contextlib.closing(writer):
        writer.open()
        for arrival_s, topic, name, time_s, fields in sorted([*texts, *messages], key=lambda each: each[0]):
            name, fields = (
                f"{'std' if time_s is None else 'sensor'}_msgs/msg/{name}",
                fields() if callable(fields) else fields,
            )
            if time_s is not None:
                fields = fields | {"header": header(stamp=stamp(*divmod(_ns(time_s), 10**9)), frame_id="", **blank)}
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, name, typestore=store)
            writer.write(connections[topic], _ns(arrival_s), serialize(store.types[name](**fields), name))
    return path


def _ns(time_s):
    return int(START_S) * 10**9 + round(time_s * 1e9)

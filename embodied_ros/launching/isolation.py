"""A ROS domain on this machine that nothing else uses."""

import contextlib
import os
import secrets
import socket
from collections.abc import Iterator

from embodied_ros.errors import EmbodiedError
from embodied_ros.files import bundled

_DOMAINS = range(30, 100)


@contextlib.contextmanager
def private_domain() -> Iterator[dict[str, str]]:
    """The environment for it. A simulation there can neither command a real robot nor hear another's clock."""
    for domain in secrets.SystemRandom().sample(_DOMAINS, len(_DOMAINS)):
        with socket.socket(socket.AF_UNIX) as claim, socket.socket(type=socket.SOCK_DGRAM) as probe:
            try:
                claim.bind(f"\0embodied_ros domain {domain}")
                probe.bind(("127.0.0.1", 7410 + 250 * domain))  # The port of a DDS domain's first participant.
            except OSError:
                continue
            probe.close()
            library = "FASTRTPS" if os.environ.get("ROS_DISTRO") == "jazzy" else "FASTDDS"
            yield {
                "ROS_DOMAIN_ID": str(domain),
                "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
                "ROS_STATIC_PEERS": "",
                f"{library}_DEFAULT_PROFILES_FILE": str(bundled("fastdds_local.xml")),
            }
            return
    raise EmbodiedError(f"every ROS domain from {_DOMAINS[0]} to {_DOMAINS[-1]} is in use")

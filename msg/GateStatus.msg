# What motion_gate is doing. Published on every change, and at least five times a second.
uint8 DISARMED=0   # A dry run: commands are checked and shown, and nothing is sent.
uint8 ARMED=1
uint8 STOPPED=2    # Latched until `reset`.

uint8 GRIPPER_UNKNOWN=0
uint8 GRIPPER_MOVING=1
uint8 GRIPPER_OPEN=2
uint8 GRIPPER_CLOSED=3    # On nothing.
uint8 GRIPPER_CONTACT=4   # Stalled while closing.

uint16 NONE=0
uint16 BUSY=300
uint16 STOP_REQUESTED=301
uint16 MODE_CHANGED=302
uint16 LEASE_LAPSED=303
uint16 STALE_DATA=304
uint16 CLOCK=305
uint16 INVALID_COMMAND=306
uint16 JOINT_LIMIT=307
uint16 WORKSPACE=308
uint16 COLLISION=309
uint16 UNREACHABLE=310
uint16 BLOCKED=311
uint16 INTERLOCK=312
uint16 GRIPPER_FAULT=313
uint16 CONTROLLER=314
uint16 SINGULARITY=315

std_msgs/Header header
uint8 mode
uint32 lease        # 0 when nobody owns the robot.
string owner
uint32 commands     # How many commands the gate has taken under this lease.
bool arm_moving
bool base_moving
bool stowed
uint8 gripper
uint32 ended_lease  # The last lease that the gate ended, and why:
uint16 error_code
string error_msg

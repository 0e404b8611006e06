class RobotState:
    def __init__(self, robot_model):
        self.joint_positions = {}

    def set_to_default_values(self):
        self.joint_positions = {}

    def update(self):
        pass

"""Picking and placing by a policy. The gripper's own contact is the evidence of how they ended."""

from embodied_ros.description.robot import Robot
from embodied_ros.motion.commands import Grip
from embodied_ros.policy.control import Eyes, PolicyRun, Submit, at_once
from embodied_ros.policy.observation import Policy
from embodied_ros.skills import moves
from embodied_ros.skills.body import Body, SkillCode, SkillError
from embodied_ros.skills.manipulation import prepare_hand

PICK_TEXT, PLACE_TEXT = "pick up the {}", "put down the {}"


class PolicySkills:
    """The policy has `deadline_s` to finish. Before and after it, the arm is stowed.

    Unless it reliably `terminates`, the gripper also ends a pick or a place, and any other task may take all its time.
    """

    def __init__(
        self,
        robot: Robot,
        eyes: Eyes,
        policy: Policy,
        deadline_s: float = 20.0,
        submit: Submit = at_once,
        max_age_s: float = 1.5,
        terminates: bool = True,
    ) -> None:
        self._robot, self._deadline_s, self._terminates = robot, deadline_s, terminates
        self._new_run = lambda body: PolicyRun(body, robot, eyes, policy, submit, max_age_s)

    def pick(self, body: Body, text: str) -> None:
        prepare_hand(body, self._robot.arm, full=False)
        moves.grip(body, 0.0)
        self._run(body, text, Grip.CONTACT)
        if body.status().gripper is not Grip.CONTACT:
            raise SkillError(SkillCode.FAILED, f"the policy ended '{text}' with nothing in the gripper")

    def place(self, body: Body, text: str) -> None:
        prepare_hand(body, self._robot.arm, full=True)
        if Grip.CLOSED in self._run(body, text, Grip.OPEN):
            raise SkillError(SkillCode.FAILED, "the object slipped out of the gripper")
        if body.status().gripper is not Grip.OPEN:
            raise SkillError(SkillCode.FAILED, f"the policy ended '{text}' without opening the gripper")

    def perform(self, body: Body, text: str) -> None:
        """Any other task, of whose outcome the gripper tells nothing."""
        moves.stow(body, self._robot.arm)
        self._run(body, text)
        raise SkillError(SkillCode.UNVERIFIED, "the policy has ended, and nothing shows how")

    def _run(self, body: Body, text: str, done_at: Grip | None = None) -> set[Grip]:
        """Returns the states that the gripper went through."""
        run = self._new_run(body)
        terminated = run.until_terminated(text, self._deadline_s, None if self._terminates else done_at)
        moves.stow(body, self._robot.arm)
        while body.status().gripper is Grip.MOVING:
            body.step()
        if not terminated and (self._terminates or done_at):
            raise SkillError(SkillCode.TIMEOUT, f"the policy did not finish '{text}' within {self._deadline_s:g} s")
        return run.grips

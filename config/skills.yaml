# What the robot can do. The planner makes one option of each skill and each of its targets, and plans with the
# declared preconditions (`requires`) and effects. Keys are described in docs/configuration.md.
# Where no policy is launched, the skills of vla_controller go to the classical arm_skills.
skills:
  go_to:
    server: navigate_skill
    target: place
    text: go to the {place}
    timeout_s: 90
    effects: {robot_at: "{place}"}

  find:
    server: navigate_skill
    target: object
    text: find the {object}
    timeout_s: 90
    effects: {near: "{object}"}

  bring:
    server: navigate_skill
    sends: go_to
    target: place
    only: [user]
    text: bring it to the {place}
    step_only: true
    timeout_s: 90
    requires: {holding: "*"}
    effects: {robot_at: "{place}"}

  pick:
    server: vla_controller
    target: object
    text: pick up the {object}
    timeout_s: 60
    requires: {holding: "", near: "{object}"}
    effects: {holding: "{object}"}

  place:
    server: vla_controller
    target: object
    text: put down the {object}
    timeout_s: 60
    requires: {holding: "{object}", robot_at: "*"}
    effects: {holding: ""}

  # Skills on a server of your own need only an entry here:
  #
  # wipe:
  #   server: my_skills
  #   target: place
  #   text: wipe the {place}
  #   requires: {holding: sponge, robot_at: "{place}"}
  #   effects: {facts: {"{place} is clean": true}}
  #
  # wave:
  #   server: my_skills
  #   text: wave

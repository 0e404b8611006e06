# Whole instructions, as the planner gets them. A policy cannot drive, so only the pick that they begin with is judged.
rewordings:
  "pick up the {}": ["bring me the {}", "throw away the {}", "move the {} to the far counter",
                     "I'm at my desk, could you fetch me the {}?", "put the {} on the table"]

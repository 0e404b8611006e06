# Wordings that no shipped model was trained on, for `eval policy --phrases`. Model-written.
rewordings:
  "pick up the {}": ["snatch the {}", "could you raise the {} for me", "seize the {}", "I'd like you to scoop up the {}",
                     "the {}, please", "retrieve the {}", "hoist the {} off the counter"]
  "put down the {}": ["lay the {} on the counter", "deposit the {}", "rest the {} on the surface", "stand the {} down"]

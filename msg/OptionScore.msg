# How the planner rated one option. All three are between 0 and 1.
PlanStep step
float64 say       # The language model's probability that this step comes next.
float64 can       # The affordance: the probability that the skill succeeds from here.
float64 combined

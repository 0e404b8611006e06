"""The planner's parameters."""

from typing import Annotated, Literal

from pydantic import Field

from embodied_ros.config import Positive, ServerSettings


class PlannerSettings(ServerSettings):
    """How instructions are planned."""

    model: Annotated[str, Field(min_length=1)] = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
    """A causal language model: a Hugging Face id or a folder, or with `server_url` the name it is served under."""
    adapter: str = "auto"
    """`auto` uses the bundled adapter for this model if there is one, `none` uses none; or an adapter's file."""
    device: str = "auto"
    """`auto`, or a torch device such as `cpu` or `cuda:1`."""
    dtype: Literal["auto", "bfloat16", "float16", "float32", "widened"] = "auto"
    """The number type. `widened` stores 16 bits and computes in 32, for a CPU without bfloat16 instructions."""
    threads: Annotated[int, Field(ge=0, le=1024)] = 0
    """CPU threads for the model; 0 leaves the choice to torch."""
    max_steps: Annotated[int, Field(ge=1, le=1000)] = 40
    """The most skills that one instruction may run, retries included."""
    max_retries: Annotated[int, Field(ge=0, le=100)] = 2
    """How often a failed step is tried again before the planner looks for another way."""
    refuse_below: Annotated[float, Field(ge=0, le=1)] = 0.3
    """Refuse when the model gives less than this probability to the skills, objects and places that exist."""
    ask_above: Annotated[float, Field(ge=0, le=1)] = 0.15
    """A second reading with more probability than this is a doubt: the goal is refused, or ends `UNVERIFIED`."""
    decision_timeout_s: Positive = 180.0
    """The longest that the model may take to understand an instruction, or to choose one step."""
    goal_timeout_s: Positive = 3600.0
    """No further step starts once an instruction has taken this long."""
    prompts_per_request: Annotated[int, Field(ge=1, le=32)] = 32
    """How many options go to the server at once. llama-cpp-python takes only 1."""

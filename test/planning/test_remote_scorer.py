"""The remote scorer against a local stand-in for /v1/completions, which answers with a real model's numbers."""

import pytest
import torch

from embodied_ros.planning.outcomes import Code, PlanError
from embodied_ros.planning.planner import Planner
from embodied_ros.planning.remote import RemoteScorer
from embodied_ros.planning.settings import PlannerSettings
from support.server import serving

CONTEXT = 'User: "un café, vite"\nRobot: I will'
TEXTS = [" find the tea,", " find the café,", " go to the user,", " done."]


@pytest.fixture
def server():
    with serving() as server:
        server.settings = PlannerSettings(model="served", server_url=server.url)
        yield server


def completions(request, logprobs):
    prompts = enumerate(request["prompt"])
    choices = [{"index": index, "text": text + " the", "logprobs": logprobs(text)} for index, text in prompts]
    return 200, {"choices": choices[::-1]}


def test_remote_scores_agree_with_local_ones(server, small_scorer, monkeypatch):
    def echoed(text):
        tokens = small_scorer.tokenizer.encode(text)
        log_ps = small_scorer.model(torch.tensor([tokens])).logits[0].log_softmax(dim=-1)
        tokens.append(int(log_ps[-1].argmax()))
        values = [None, *(float(row[token]) for row, token in zip(log_ps, tokens[1:], strict=True))]
        return {"tokens": [small_scorer.tokenizer.decode(token) for token in tokens], "token_logprobs": values}

    monkeypatch.setenv("EMBODIED_ROS_API_KEY", "secret")
    server.answer = lambda request: completions(request, echoed)
    weights = [0.5, 1.0, 0.1, 0.0]
    found = RemoteScorer(server.settings).best(CONTEXT, TEXTS, weights, keep=4)
    local = small_scorer.best(CONTEXT, TEXTS, weights, keep=4)
    assert found == [(index, pytest.approx(say, rel=1e-3, abs=0)) for index, say in local]
    [(path, authorization, request)] = server.requests
    assert (path, authorization, len(request["prompt"])) == ("/v1/completions", "Bearer secret", 3)


@pytest.mark.parametrize(
    "logprobs",
    [
        lambda text: {"tokens": [" the"], "token_logprobs": [-0.1], "text_offset": [len(text)]},
        lambda text: {"content": [{"token": " the", "logprob": -0.1}]},
        lambda text: None,
        lambda text: {"tokens": [*text, " the"], "token_logprobs": [None] * (len(text) + 1)},
        lambda text: {"tokens": [*text, " the"], "token_logprobs": [float("nan")] * (len(text) + 1)},
        lambda text: {"tokens": [*text, " the"], "token_logprobs": [0.0] * (len(text) + 1)},
        lambda text: {"tokens": list(text), "token_logprobs": [-1.0] * len(text)},
    ],
    ids=["generated token only", "llama.cpp's form", "none", "nulls", "not numbers", "all equal", "one token late"],
)
def test_no_skill_is_chosen_without_prompt_log_probabilities(server, built_in, room, logprobs):
    server.answer = lambda request: completions(request, logprobs)
    outcome = Planner(server.settings, built_in).run("bring me the apple", room, None, on_event=pytest.fail)
    assert outcome.code is Code.MODEL_ERROR
    assert "`echo` and `logprobs`" in outcome.message


@pytest.mark.parametrize(
    ("status", "tries", "message"),
    [(503, 3, "tries: 3"), (400, 1, "`echo` and `logprobs`"), (401, 1, "EMBODIED_ROS_API_KEY")],
)
def test_only_a_busy_server_is_asked_again(server, monkeypatch, status, tries, message):
    monkeypatch.setenv("EMBODIED_ROS_API_KEY", "secret")
    server.answer = lambda request: (status, {"error": "not with the key secret"})
    with pytest.raises(PlanError, match=message) as raised:
        RemoteScorer(server.settings).best(CONTEXT, TEXTS, [1.0] * 4)
    assert len(server.requests) == tries and "secret" not in raised.value.message


def test_a_silent_server_times_out(server):
    server.answer = lambda request: server.released.wait() and None
    settings = server.settings.model_copy(update={"request_timeout_s": 0.1, "request_retries": 1})
    with pytest.raises(PlanError, match="tries: 2"):
        RemoteScorer(settings).best(CONTEXT, TEXTS, [1.0] * 4)


def test_cancel_does_not_wait_for_the_server(server, built_in, room):
    server.answer = lambda request: server.released.wait() and None
    outcome = Planner(server.settings, built_in).run("hello", room, None, cancelled=lambda: bool(server.requests))
    assert outcome.code is Code.CANCELED

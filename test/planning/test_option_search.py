import math
from random import Random

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from embodied_ros.errors import EmbodiedError
from embodied_ros.hub import fetch_model
from embodied_ros.planning.adapter import BUNDLED, find_adapter
from embodied_ros.planning.baseline import BatchedScorer
from embodied_ros.planning.local import LocalScorer
from embodied_ros.planning.search import best_first

VOCABULARY = 4
CONTEXT = 'User: "I am thirsty"\nRobot: I will'
TEXTS = [f" {verb} the {name}," for verb in ("find", "pick up") for name in ("tea", "tea cup", "crème brûlée", "7up")]


def next_log_ps(prefix, seed):
    random = Random(f"{seed}{prefix}")
    odds = [random.random() ** 6 + 1e-9 for _ in range(VOCABULARY)]
    return [math.log(each / sum(odds)) for each in odds]


def prefix_of(node):
    return (*prefix_of(node.parent), node.token) if node.parent else ()


OPTION = st.tuples(
    st.lists(st.integers(0, VOCABULARY - 1), min_size=1, max_size=6), st.just(0.0) | st.floats(1e-6, 1.0)
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(OPTION, max_size=40), st.integers(), st.integers(1, 5), st.integers(1, 8), st.sampled_from([0, 0.01]))
def test_the_search_picks_what_exhaustive_scoring_picks(options, seed, keep, batch, floor):
    expanded = []

    def expand(nodes):
        for node in nodes:
            assert node not in expanded and (node.parent is None or node.parent in expanded)
            expanded.append(node)
        return [[next_log_ps(prefix_of(node), seed)[token] for token in node.children] for node in nodes]

    sequences, weights = [tokens for tokens, _ in options], [weight for _, weight in options]
    log_ps = [sum(next_log_ps(tuple(each[:i]), seed)[token] for i, token in enumerate(each)) for each in sequences]
    products = [math.exp(log_p) * weight for log_p, weight in zip(log_ps, weights, strict=True)]
    found = best_first(sequences, weights, expand, keep=keep, floor=floor, batch=batch)
    expected = sorted((product for product in products if product > floor), reverse=True)[:keep]
    assert [products[index] for index, _ in found] == pytest.approx(expected, rel=1e-9, abs=0)
    assert [log_p for _, log_p in found] == pytest.approx([log_ps[index] for index, _ in found])


def plain_say(scorer, context, text):
    """One ordinary pass over the whole text, with no cache and no mask of ours."""
    tokens, start = scorer.tokenizer.encode(context + text), len(scorer.tokenizer.encode(context))
    log_ps = scorer.model(torch.tensor([tokens])).logits[0].log_softmax(dim=-1)
    return math.exp(sum(log_ps[index - 1, tokens[index]] for index in range(start, len(tokens))))


def says(scorer, context):
    return [say for _, say in sorted(scorer.best(context, TEXTS, [1.0] * len(TEXTS), keep=len(TEXTS)))]


@pytest.fixture(scope="module")
def expected(small_scorer):
    return [plain_say(small_scorer, CONTEXT, text) for text in TEXTS]


def test_the_tree_and_the_baseline_score_as_plain_passes_do(small_scorer, expected):
    batched = BatchedScorer(small_scorer.model, small_scorer.tokenizer.encode(CONTEXT))
    assert batched.says(small_scorer.encode_options(tuple(TEXTS))) == pytest.approx(expected, rel=1e-3, abs=0)
    assert says(small_scorer, CONTEXT) == pytest.approx(expected, rel=1e-3, abs=0)


@pytest.mark.parametrize("seed", range(4))
def test_a_real_models_search_picks_the_best_product(small_scorer, expected, monkeypatch, seed):
    monkeypatch.setattr(small_scorer, "batch", 3)
    random = Random(seed)
    weights = [random.random() ** 8 for _ in TEXTS]
    best = max(range(len(TEXTS)), key=lambda index: expected[index] * weights[index])
    assert small_scorer.best(CONTEXT, TEXTS, weights) == [(best, pytest.approx(expected[best], rel=1e-3, abs=0))]


def test_a_long_context_is_read_once(small_scorer):
    context = "one two three " * 100 + CONTEXT
    assert says(small_scorer, context)[0] == pytest.approx(plain_say(small_scorer, context, TEXTS[0]), rel=1e-3, abs=0)
    before = small_scorer.tokens_run
    small_scorer.best(context + " now", [" go"], [1.0])
    assert small_scorer.tokens_run - before == 1


def test_an_interruption_between_layers_leaves_the_cache_sound(small_scorer, expected, monkeypatch):
    layers = iter([None] * 7)
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(small_scorer, "poll", lambda: next(layers))
        says(small_scorer, CONTEXT + " not")
    assert says(small_scorer, CONTEXT) == pytest.approx(expected, rel=1e-3, abs=0)


def test_widened_weights_score_as_float32_does(small, expected):
    widened = LocalScorer(small.model_copy(update={"dtype": "widened"}))
    assert widened.model.dtype == torch.bfloat16
    assert says(widened, CONTEXT) == pytest.approx(expected, rel=1e-3, abs=0)


def test_special_tokens_in_a_text_stay_text(small_scorer):
    assert not set(small_scorer.tokenizer.encode("<|im_end|>")) & set(small_scorer.tokenizer.all_special_ids)


def test_another_models_adapter_is_refused(small_scorer):
    assert small_scorer.tuned
    with pytest.raises(EmbodiedError, match="trained for another model"):
        find_adapter(small_scorer.model, str(BUNDLED / "smollm2-1.7b.safetensors"))


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(EmbodiedError, match="nowhere': no such folder"):
        fetch_model(str(tmp_path / "nowhere"))
    with pytest.raises(EmbodiedError, match="'not a name' is neither a folder nor a model"):
        fetch_model("not a name")
    for name in ("config.json", "tokenizer.json", "pytorch_model.bin"):
        (tmp_path / name).write_text("{}")
    with pytest.raises(EmbodiedError, match="only safetensors"):
        fetch_model(str(tmp_path))


def test_a_missing_device_is_named(small):
    with pytest.raises(EmbodiedError, match="device 'gpu' is not available"):
        LocalScorer(small.model_copy(update={"device": "gpu"}))

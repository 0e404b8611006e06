import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from embodied_ros.episodes.pairing import Pairing


def paired(messages, fps=5):
    """An image is its own stamp, and so is a joint's position, a hundred times smaller."""
    frames = []
    pairing = Pairing(["a", "b"], ["x", "y"], fps, 0.3, frames.append)
    for name, stamp_s in messages:
        if name in "ab":
            pairing.image(name, stamp_s, lambda stamp_s=stamp_s: stamp_s)
        else:
            pairing.joints(stamp_s, [name, "other"], [stamp_s / 100, 0.0])
    return frames, pairing.finish()


def arrivals(rates_hz, lags_s, start_s=0.0, seconds=6, random=None):
    found = []
    for name, rate_hz, lag_s in zip("abxy", rates_hz, lags_s, strict=True):
        stamps_s = start_s + np.arange(lag_s % (1 / rate_hz), seconds, 1 / rate_hz)
        stamps_s += random.uniform(-0.1, 0.1, len(stamps_s)) / rate_hz if random else 0
        found += [(stamp_s + lag_s, name, stamp_s) for stamp_s in stamps_s.tolist()]
    return [each[1:] for each in sorted(found)]


@settings(max_examples=60)
@given(st.tuples(*[st.floats(5, 60)] * 4), st.tuples(*[st.floats(0, 1.5)] * 4), st.integers(0, 99))
def test_steady_streams_pair_with_no_gap_however_late_they_come(rates_hz, lags_s, seed):
    frames, whole = paired(arrivals(rates_hz, lags_s, random=np.random.default_rng(seed)))
    assert whole
    assert len(frames) >= 27
    assert all(frame.follows for frame in frames[1:])
    times_s = np.array([100 * frame.joints["x"] for frame in frames])
    assert np.diff(times_s) == pytest.approx(0.2, abs=1e-5)
    assert [100 * frame.joints["y"] for frame in frames] == pytest.approx(times_s, abs=1e-5)
    for camera, rate_hz in zip("ab", rates_hz, strict=False):
        assert [frame.images[camera] for frame in frames] == pytest.approx(times_s, abs=max(0.051, 0.9 / rate_hz))


def test_a_clock_that_is_set_back_or_leaps_is_one_gap():
    steady = (30, 30, 50, 50), (0, 0, 0, 0)
    frames, _ = paired([*arrivals(*steady, 50), *arrivals(*steady, 10), *arrivals(*steady, 300)])
    assert sum(not frame.follows for frame in frames) == 3
    assert len(frames) >= 87


def test_a_camera_that_freezes_does_not_end_the_attempt():
    messages = [(name, min(at_s, 3.0) if name == "b" else at_s) for name, at_s in arrivals((30, 30, 50, 50), (0,) * 4)]
    frames, whole = paired(messages)
    assert (len(frames), whole) == (16, False)

"""The usual families of curve, at the game's scales."""

import numpy as np

from tests.tables import python_value

FAMILIES = [
    ("a/(1 + exp(-(x - m)/s))", {"a": 4e6, "m": 7000, "s": 900}),
    ("a/(1 + b*exp(-k*x))", {"a": 4e6, "b": 300, "k": 8e-4}),
    ("a*x/(k + x)", {"a": 9e6, "k": 2500}),
    ("a*(1 - exp(-x/t)) + c", {"a": 3e6, "t": 4000, "c": 2e5}),
    ("a*x**p + c", {"a": 12, "p": 1.4, "c": 5e5}),
    ("a*(x + s)**p", {"a": 3e9, "s": 1500, "p": -0.8}),
    ("a*log(x - s) + c", {"a": 4e5, "s": 150, "c": 1e6}),
    ("a*exp(-x/p) + b*exp(-x/q)", {"a": 5e6, "p": 600, "b": 2e6, "q": 9000}),
    ("a*sin(w*x + p) + c", {"a": 1e6, "w": 0.0041, "p": 1.1, "c": 3e6}),
    ("a*sin(2*pi*x/t + p)*exp(-k*x) + c", {"a": 1e6, "t": 1700, "p": -2, "k": 1e-4, "c": 3e6}),
    ("a*exp(-((x - m)/s)**2) + c", {"a": 2e6, "m": 11000, "s": 700, "c": 1e6}),
    ("min(a*x + b, c)", {"a": 300, "b": 2e5, "c": 3e6}),
    ("a*x + b*max(x - t, 0)", {"a": 300, "b": 500, "t": 9000}),
    ("where(x < s, a, where(x < t, b, c))*x", {"s": 6000, "a": 640, "t": 10000, "b": 320, "c": 480}),
    ("a*b**x", {"a": 1e6, "b": 1.0002}),
    ("a*x**n/(k**n + x**n)", {"a": 5e6, "n": 3, "k": 5000}),
]


def simulated(model, truth, seed):
    """Noisy samples, and the true curve's sum of squared misses: a solved fit does at least as well."""
    rng = np.random.default_rng([seed, len(model)])
    x = rng.uniform(200, 16000, 90).round()
    clean = python_value(model, x=x, **truth)
    noise = rng.normal(0, 0.01 * np.ptp(clean), 90)
    return x, clean + noise, noise @ noise

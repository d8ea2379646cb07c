"""How often /discover recovers a known law from simulated samples, and how often it invents one.

python -m benchmarks recovery game|other|held-out|noise [--seeds 1 2 3] [--operon]
"""

import argparse
import ast
import json
import statistics
import time
import zlib
from pathlib import Path

import numpy as np

from tests.tables import csv_of, discover, python_value

CURVES = {"exp", "log", "log10", "sqrt", "sin", "cos", "tan", "atan"}
BRANCHES = {"min", "max", "where", "abs"}
OPERON_SECONDS = 5


def inputs(law, count, rng, further=0.0):
    columns = {}
    for name, spec in law["columns"].items():
        if "values" in spec:
            columns[name] = rng.choice(spec["values"], count).astype(float)
        else:
            high = spec["high"] + (0 if spec.get("bounded") else further * (spec["high"] - spec["low"]))
            columns[name] = rng.uniform(spec["low"], high, count).round(0 if spec.get("integer") else 3)
    return columns


def values(expression, columns):
    return python_value(expression, **columns) + 0 * next(iter(columns.values()))


def simulate(law, seed):
    rng, count = np.random.default_rng([seed, zlib.crc32(law["name"].encode())]), law["rows"]
    columns, noise = inputs(law, count, rng), law.get("noise", {})
    y = values(law["truth"], columns)
    y *= (1 + noise.get("uniform", 0) * rng.uniform(-1, 1, count)) * rng.normal(
        1, noise.get("normal", 0), count
    )
    y = np.floor(y + 1e-9) if law.get("floor") else y.round(law.get("decimals", 4))
    slipped = rng.choice(count, law.get("typos", 0), replace=False)
    y[slipped] = (y[slipped] * rng.choice([0.1, 10], len(slipped))).round(8)
    return columns, y


def outline(expression):
    """The columns, the kinds of function, and the count of numbers."""
    nodes = list(ast.walk(ast.parse(expression, mode="eval")))
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    powers = [ast.unparse(node.right) for node in nodes if isinstance(getattr(node, "op", None), ast.Pow)]
    is_curved = bool(names & CURVES) or not all(power.lstrip("-").isdigit() for power in powers)
    kinds = {kind for kind, has in (("curves", is_curved), ("branches", names & BRANCHES)) if has}
    return (
        names - CURVES - BRANCHES - {"pi", "floor", "ceil"},
        kinds,
        sum(isinstance(n, ast.Constant) for n in nodes),
    )


def verdict(law, expression):
    (columns, kinds, numbers), (true_columns, true_kinds, true_numbers) = (
        outline(expression),
        outline(law["truth"]),
    )
    if columns != true_columns or kinds - true_kinds or numbers > true_numbers + 3:
        return "missed"
    fresh, noise = inputs(law, 4000, np.random.default_rng(0), further=0.25), law.get("noise", {})
    truth = values(law["truth"], fresh)
    errors = np.abs(values(expression, fresh) - truth) / np.maximum(
        np.abs(truth), 0.1 * np.median(np.abs(truth))
    )
    error = np.quantile(np.nan_to_num(errors, nan=1e300), 0.9)
    allowed = law.get(
        "tolerance", max(0.002, 0.75 * (noise.get("normal", 0) + noise.get("uniform", 0) / 3**0.5))
    )
    return "exact" if error < 1e-9 else "recovered" if error <= allowed else "missed"


def ours(columns, y):
    return [discover(csv_of(**columns, y=y), y="y").data["expression"]]


def operon(columns, y):
    """Its whole Pareto front, simplified. It is credited with the best."""
    import sympy
    from pyoperon.sklearn import SymbolicRegressor

    engine = SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,exp,log,sqrt,sin,fmin,fmax,constant,variable",
        objectives=["r2", "length"],
        max_length=25,
        optimizer_iterations=5,
        generations=10**6,
        max_evaluations=10**9,
        max_time=OPERON_SECONDS,
        n_threads=1,
        random_state=0,
    ).fit(np.column_stack(list(columns.values())), y)
    symbols = {name: sympy.Symbol(name) for name in columns} | {
        "min": sympy.Function("min"),
        "max": sympy.Function("max"),
    }
    yield str(np.mean(y))  # Its front may lack the plain constant, which is the answer where there is no law.
    for entry in engine.pareto_front_:
        text = engine.get_model_string(entry["tree"], 12, list(columns)).replace("^", "**")
        yield text
        if "nan" not in text and "inf" not in text:
            yield str(sympy.expand(sympy.sympify(text, locals=symbols), power_exp=False, log=False))


def score(laws, seed, engine):
    verdicts, seconds = [], []
    for law in laws:
        table, started = simulate(law, seed), time.perf_counter()
        expressions = list(engine(*table))
        seconds.append(time.perf_counter() - started)
        found = {
            verdict(law, e) for e in expressions if not any(bad in e for bad in ("nan", "inf", "oo", "I"))
        }
        verdicts.append(next((best for best in ("exact", "recovered") if best in found), "missed"))
        if verdicts[-1] == "missed":
            print(f"  missed {law['name']}" + (f": {expressions[0]}" if engine is ours else ""), flush=True)
    print(
        f"{engine.__name__}, seed {seed}: recovered {len(laws) - verdicts.count('missed')}/{len(laws)} "
        f"({verdicts.count('exact')} exact); "
        f"median {statistics.median(seconds):.1f} s, worst {max(seconds):.1f} s",
        flush=True,
    )


def false_laws():
    claimed = 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        count = int(rng.choice([15, 30, 80, 200]))
        columns = {
            f"x{n}": rng.uniform(1, 10 ** rng.integers(1, 5), count).round(1) for n in range(1 + seed % 5)
        }
        y = (
            rng.normal(50, 5, count),
            rng.uniform(0, 100, count),
            rng.lognormal(3, 0.5, count),
            rng.normal(0, 1, count),
        )
        data = discover(csv_of(**columns, y=y[seed % 4].round(3))).data
        if data["verdict"] != "none":
            claimed += 1
            print(f"  seed {seed}, {count} rows, {data['verdict']}: {data['expression']}", flush=True)
    print(f"claimed a law or a trend in {claimed} of 100 tables of noise")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("laws", choices=["game", "other", "held-out", "noise"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument(
        "--operon", action="store_true", help="needs: pip install pyoperon scikit-learn sympy"
    )
    options = parser.parse_args()
    if options.laws == "noise":
        return false_laws()
    laws = json.loads((Path(__file__).parent / "laws" / f"{options.laws}.json").read_text())
    for seed in options.seeds:
        for engine in (ours, operon) if options.operon else (ours,):
            score(laws, seed, engine)

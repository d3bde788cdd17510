"""Draw phase-transition.svg: uv run --with matplotlib python docs/phase_transition.py"""

from pathlib import Path

import matplotlib.pyplot as plt

from flashcards.leitner import Pace, Sprint, throughput_curve
from flashcards.leitner.geometric_program import solve_sprint

rates = solve_sprint(Pace())
cap = Sprint.start(rates, []).most_in_play
plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "cairn"})
figure, axes = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
for most, label, marker in ((None, "No cap", "o"), (cap, f"At most {cap} cards in play", "s")):
    curve = throughput_curve(rates, most_in_play=most, points=24, turns=20_000, runs=10)
    axes.plot(curve.arrival_rates, curve.throughput, marker=marker, markersize=4, label=label)
    peak = curve.throughput.argmax()
    print(label, curve.arrival_rates[peak], curve.throughput[peak], curve.throughput[-1])
axes.axvline(rates.arrival_rate, color="grey", linestyle="--", label="Predicted threshold")
axes.set(xlabel="Cards offered a second", ylabel="Cards mastered a second", xlim=0, ylim=0)
axes.spines[["top", "right"]].set_visible(False)
axes.legend(frameon=False, loc="center right")
figure.savefig(Path(__file__).with_name("phase-transition.svg"), metadata={"Date": None})

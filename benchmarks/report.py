"""The benchmark's table and chart."""

import re

from common import ROOT, markdown

PAGE, CHART = ROOT / "docs/benchmarks.md", ROOT / "docs/accuracy_over_time.png"
TABLE = re.compile(r"(?<=<!-- table -->\n).*(?=\n<!-- end -->)", re.S)
CURVES = {  # whose runs, of which features, and the colour
    "w2v_paddle, skip-gram": ("command", r"skip-gram, \d+ epochs?|defaults", "#1f5fbf"),
    "w2v_paddle, subwords": ("command", r"subwords.*|best.yaml", "#0e9aa7"),
    "gensim, skip-gram": ("peer", r"skip-gram, \d+ epochs?", "#c2571a"),
    "gensim, CBOW": ("peer", r"CBOW, \d+ epochs?", "#d9a21b"),
    "gensim, FastText": ("peer", r"subwords, 2 epochs", "#a8326e"),
    "fastText": ("peer", r"subwords, 1 epoch|best.yaml", "#666666"),
}


def seconds(result):
    """Ours and the peer's, through each interface that the row has."""
    peer = result["peer"]
    return {
        name: (result[name][kind], peer[kind] or peer["whole"])
        for name, kind in (("command", "whole"), ("python", "call"))
        if name in result
    }


def worst_ratio(result):
    return min(theirs / ours for ours, theirs in seconds(result).values())


def short(number):
    return f"{number:,.0f}" if number >= 10 else f"{number:#.2g}"


def row(result):
    ours, peer = result.get("command") or result["python"], result["peer"]
    times = {
        name: f"**{theirs / own:.1f}×** ({short(own)} / {short(theirs)})"
        for name, (own, theirs) in seconds(result).items()
    }
    return {
        "Feature": result["feature"],
        "Input": result["input"],
        "Peer": result["peer_name"],
        "Command, s": times.get("command", ""),
        "Python call, s": times.get("python", ""),
        "Peak MB": f"{ours['megabytes']:,.0f} / {peer['megabytes']:,.0f}",
        "Accuracy": " / ".join(dict.fromkeys((ours["accuracy"], peer["accuracy"]))),
    }


def table(results):
    return markdown(list(map(row, sorted(results, key=worst_ratio))))


def draw(results):
    from matplotlib.figure import Figure
    from matplotlib.ticker import ScalarFormatter

    figure = Figure((7, 4), dpi=110, layout="constrained")
    axes = figure.subplots()
    for label, (whose, features, colour) in CURVES.items():
        runs = (
            each[whose]
            for each in results
            if each["input"] == "wiki17m" and re.fullmatch(features, each["feature"])
        )
        if points := sorted({(run["whole"], float(run["accuracy"].partition("%")[0])) for run in runs}):
            style = "o-" if whose == "command" else "s--"
            axes.plot(*zip(*points, strict=True), style, color=colour, label=label)
    axes.set(xscale="log", xlabel="Seconds from text to saved vectors", ylabel="Analogies right, %", ylim=0)
    axes.set_title("17 million words of Wikipedia, on two cores; each point is a whole run", fontsize=10)
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False, fontsize=9, loc="lower right")
    figure.savefig(CHART, metadata={"Software": None})


def write(results):
    PAGE.write_text(TABLE.sub(lambda _: table(results), PAGE.read_text()))
    draw(results)

"""The benchmark's table and chart."""

import re

from common import ROOT, markdown

PAGE, CHART = ROOT / "docs/benchmarks.md", ROOT / "docs/accuracy_over_time.png"
MARKED = re.compile(r"(<!-- (\w+) -->\n).*?(\n<!-- end -->)", re.S)
WANTED_RATIO = 2
KINDS = {"command": "whole", "python": "call"}  # which time counts for each interface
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
        for name, kind in KINDS.items()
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


def floor_row(result):
    """Our ratio, and that of a program which did nothing but the floor's work."""
    floor, cells = result.get("floor"), {"command": "", "python": ""}
    for name, (own, theirs) in seconds(result).items():
        if theirs / own < WANTED_RATIO:
            most = f"{theirs / floor[KINDS[name]]:.1f}×" if floor else "?"
            cells[name] = f"{theirs / own:.1f}× of {most}"
    return {
        "Feature": result["feature"],
        "Input": result["input"],
        "What cannot be left out": floor["work"] if floor else "",
        "Seconds": short(floor["call"]) if floor else "",
        "Command": cells["command"],
        "Python call": cells["python"],
    }


def floors(results):
    rows = [floor_row(result) for result in results if worst_ratio(result) < WANTED_RATIO]
    return markdown(sorted(rows, key=lambda row: row["What cannot be left out"]))


TABLES = {"table": table, "floors": floors}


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
    PAGE.write_text(
        MARKED.sub(lambda found: found[1] + TABLES[found[2]](results) + found[3], PAGE.read_text())
    )
    draw(results)

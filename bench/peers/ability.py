"""Ability from marks, times and options chosen, as a psychometrician would get it.

usage: ability.py DATA theta|outcome
DATA holds events.csv, outcomes.csv (marks from 0 to 1), criterion.csv and folds.csv. A bank, in which each student is given
one item of each family, also has items.csv.

The peers of theta never see the criterion. "joint" is a 2PL model with two more likelihoods for each item, fitted by
marginal maximum likelihood:
    z(log time) | mark, theta, speed  ~  Normal(b + g mark + (l + k mark) theta + f speed, s), with speed integrated out
    option | wrong, theta             ~  softmax(intercept + slope theta)
The peers of the outcome scale are ridge regressions on the criterion.
"""
import sys
from functools import partial
import numpy as np, pandas as pd, torch
from sklearn.linear_model import RidgeCV
from torch.nn.functional import logsigmoid
from common import has, print_held_out, read

torch.set_num_threads(1)
outcomes, events = read("outcomes").set_index("student"), read("events")
criterion = read("criterion").set_index("student").ability.reindex(outcomes.index).to_numpy()
given, marks = outcomes.notna().to_numpy(), outcomes.to_numpy(float)
by_item = lambda column: column.groupby([events.student, events["item"]])
wide = lambda series: series.unstack().reindex(index=outcomes.index, columns=outcomes.columns)
# An item is charged with the wait before each of its actions.
times = np.log1p(wide(by_item(events.groupby("student").time.diff().fillna(events.time)).sum())).to_numpy()
chosen = wide(by_item(events.action.where(events.action.str.startswith("choose"))).last())
options = np.stack([(chosen == f"choose:{letter}").to_numpy(float) * (marks == 0) for letter in "ABCD"], 2)
families = read("items").set_index("item").family[outcomes.columns] if has("items") else outcomes.columns
in_family = pd.get_dummies(families).to_numpy(float)

centred = lambda x, train: x - np.nanmean(x[train], 0)
scaled = lambda x, train: centred(x, train) / (x[train].std(0) + 1e-9)


def standard_times(train):
    """0 where there is no time. Five students' worth of the usual variance keeps a rare item's SD from being near 0."""
    deviations = centred(times, train)
    squares = deviations[train] ** 2
    return np.nan_to_num(deviations / np.sqrt((np.nansum(squares, 0) + 5 * np.nanmean(squares)) / (given[train].sum(0) + 5)))


THETA = torch.linspace(-4, 4, 25)
PRIOR_SD = dict(a=0.4, d=3, g=0.3, l=0.1, k=0.1, f=0.15, s=0.3, intercept=3, slope=0.3)  # of an item about the shared value


def joint(use, train, test):
    Y, G, O, Z = (torch.tensor(x).float() for x in (np.nan_to_num(marks), given, options.reshape(len(marks), -1), standard_times(train)))
    own = {name: torch.zeros((Y.shape[1], 4) if len(name) > 1 else Y.shape[1], requires_grad=True) for name in [*PRIOR_SD, "b"]}
    shared = {name: torch.zeros(1, requires_grad=True) for name in "aglkfsv"}
    p = lambda name: shared[name] + own[name]

    def log_posterior(rows):
        y, seen, logit = Y[rows], G[rows], p("a").exp() * THETA[:, None] + own["d"]
        total = y @ logsigmoid(logit).T + (seen - y) @ logsigmoid(-logit).T + torch.log_softmax(-THETA**2 / 2, 0)
        if "times" in use:
            log_precision, f = -2 * (p("s") + shared["v"] * y), 0.4 + p("f")
            precision = seen * log_precision.exp()
            r, c = Z[rows] - own["b"] - p("g") * (y - 0.7), p("l") + p("k") * (y - 0.7)
            dot = lambda u, v: (u * v * precision).sum(1, keepdim=True)
            squares = dot(r, r) - 2 * THETA * dot(r, c) + THETA**2 * dot(c, c) - (dot(r, f) - THETA * dot(c, f)) ** 2 / (1 + dot(f, f))
            total = total - (squares + (1 + dot(f, f)).log() - (seen * log_precision).sum(1, keepdim=True)) / 2
        if "options" in use:
            total = total + O[rows] @ torch.log_softmax(own["intercept"] + own["slope"] * THETA[:, None, None], 2).flatten(1).T
        return total

    search = torch.optim.LBFGS([*own.values(), *shared.values()], max_iter=80, line_search_fn="strong_wolfe")

    def loss():
        search.zero_grad()
        value = (sum((own[name] ** 2).sum() / (2 * sd**2) for name, sd in PRIOR_SD.items()) - log_posterior(train).logsumexp(1).sum()) / train.sum()
        value.backward()
        return value

    search.step(loss)
    return (log_posterior(test).softmax(1) @ THETA).detach().numpy()


def by_family(x, train):
    """A column for each family, with the differences between its items taken out. Outside a bank, x as it is."""
    usual = (np.nan_to_num(x) @ in_family)[train].mean(0)
    return np.nan_to_num(centred(x, train)) @ in_family + usual


def ridge(use, train, test):
    y, z = by_family(marks, train), standard_times(train) @ in_family
    contrast = lambda x: x[train].mean(0) - x[train].mean()
    x = [y, 2 * scaled(y.sum(1, keepdims=True), train)]
    if "times" in use:
        summaries = [z.std(1), *[(z * by).mean(1) for by in (1, y, 1 - y, contrast(y), contrast(by_family(times, train)))]]
        x += [z / 2, 2 * scaled(np.stack(summaries, 1), train)]
    if "options" in use:
        x.append(0.7 * options.reshape(len(z), -1))
    x, known = np.hstack(x), train & ~np.isnan(criterion)
    return RidgeCV(np.logspace(-1, 4, 30)).fit(x[known], criterion[known]).predict(x[test])


uses = ["marks", "marks and times"] + ["marks, times and options"] * bool(options.any())
if sys.argv[2] == "outcome":
    peers = {f"ridge on {use}": partial(ridge, use) for use in uses}
else:
    peers = {"mean mark, adjusted for the items": lambda train, test: by_family(marks, train)[test].mean(1)}
    peers |= {"2PL" if use == "marks" else f"joint model of {use}": partial(joint, use) for use in uses}
print_held_out(peers, outcomes.index)

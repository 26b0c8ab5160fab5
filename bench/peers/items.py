"""
pandas and a LightGBM model for each item: correctness alone, from counts of actions, times and the last answer.

usage: items.py TRAIN TEST OUT
TRAIN and TEST are folders from `workings simulate`. OUT gets each student's chance of over half marks on each item.
Prints the CPU and wall seconds of training, and then of scoring. Imports and writing OUT are not counted.
"""
import sys
import time
import zlib

import lightgbm
import numpy as np
import pandas as pd

train, test, out = sys.argv[1:]


def features(folder):
    events = pd.read_csv(f"{folder}/logs.csv")
    events["gap"] = events.groupby("student").time.diff().fillna(0)
    counts = events.groupby(["student", "item", "action"]).size().unstack(fill_value=0)
    times = events.groupby(["student", "item"]).gap.agg(["sum", "max", "mean", "size"])
    table = pd.concat([counts, times], axis=1)
    last = events[events.action.str.contains("choose|drop")].groupby(["student", "item"]).action.last()
    table["last"] = last.reindex(table.index).map(lambda action: zlib.crc32(str(action).encode()) % 1000)
    table["speed"] = np.log1p(table["sum"]).groupby("student").transform("mean")
    return table


def fit():
    table = features(train)
    marks = pd.read_csv(f"{train}/outcomes.csv").set_index("student").filter(regex=r"^Q\d")
    models = {}
    for item in marks:
        own = table.xs(item, level="item")
        mark = marks[item].reindex(own.index).dropna()
        model = lightgbm.LGBMClassifier(n_estimators=200, learning_rate=0.03, num_leaves=6, n_jobs=1, verbose=-1)
        models[item] = model.fit(own.loc[mark.index].values, mark > marks[item].max() / 2)
    return table.columns, models


def score(columns, models):
    table = features(test).reindex(columns=columns, fill_value=0)
    chances = {}
    for item, model in models.items():
        own = table.xs(item, level="item")
        chances[f"{item}_p_correct"] = pd.Series(model.predict_proba(own.values)[:, 1], own.index)
    return chances


def timed(work, *arguments):
    cpu, wall = time.process_time(), time.perf_counter()
    result = work(*arguments)
    print(time.process_time() - cpu, time.perf_counter() - wall)
    return result


pd.DataFrame(timed(score, *timed(fit))).to_csv(out, index_label="student", float_format="%.6f")

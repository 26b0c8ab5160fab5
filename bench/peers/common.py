"""What the peers of accuracy share: the folds, the tuning of LightGBM, and how predictions are handed back."""
import sys, time, warnings
from pathlib import Path
import lightgbm, numpy as np, pandas as pd

warnings.filterwarnings("ignore")
folder = Path(sys.argv[1])
has = lambda stem: (folder / f"{stem}.csv").exists()
read = lambda stem: pd.read_csv(folder / f"{stem}.csv", dtype={"student": str})


def held_out(peers, students, items=None):
    """A table of held-out predictions: a row for each student, or each student's item, and a column for each peer.

    A peer takes masks of the training and the test students, and gives the test students' predictions.
    """
    fold = read("folds").set_index("student").fold[students].to_numpy()
    shape = (len(students),) if items is None else (len(students), len(items))
    table = pd.DataFrame(index=pd.MultiIndex.from_product([students, [""] if items is None else items], names=["student", "item"]))
    for name, peer in peers.items():
        start, predicted = time.process_time(), np.full(shape, np.nan)
        for k in np.unique(fold):
            predicted[fold == k] = peer(fold != k, fold == k)
        table[name] = predicted.ravel()
        print(f"{folder.name}, {name}: {time.process_time() - start:.1f} CPU s", file=sys.stderr, flush=True)
    return table


def print_held_out(*args):
    held_out(*args).to_csv(sys.stdout, float_format="%.7g")


def tuned_lightgbm(x, y, binary, candidates, search_rate, final_rate):
    """Chooses among `candidates`, and the number of trees, by three-fold validation within x. Then fits all of x."""
    shared = dict(objective="binary" if binary else "l2", num_threads=1, deterministic=True, force_col_wise=True, feature_pre_filter=False, seed=0, verbose=-1)
    data = lightgbm.Dataset(x, y, params=shared, free_raw_data=False)

    def validate(settings, rate):
        """The loss after each tree, up to the best."""
        stop = lightgbm.early_stopping(round(2 / rate), verbose=False)
        curves = lightgbm.cv(shared | settings | {"learning_rate": rate}, data, 5000, nfold=3, stratified=binary, callbacks=[stop])
        return next(losses for name, losses in curves.items() if name.endswith("-mean"))

    settings, losses = min(((own, validate(own, search_rate)) for own in candidates), key=lambda tried: tried[1][-1])
    trees = len(losses if final_rate == search_rate else validate(settings, final_rate))
    return lightgbm.train(shared | settings | {"learning_rate": final_rate}, data, trees)

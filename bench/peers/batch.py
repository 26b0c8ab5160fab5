"""Scores the timed logs of one item with pandas, NumPy and ONNX Runtime, as `workings score` does.

usage: batch.py MODEL TOKENS LOGS OUT THREADS
TOKENS is the model's vocabulary as JSON, with what each action's name says of it. Every step is vectorised, attempts of
like length share a batch, and ONNX Runtime has every core. Unlike the product it checks no row and holds the file in memory.
"""
import json, os, sys
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import numpy as np, onnxruntime, pandas as pd

model_folder, tokens_path, logs_path, out_path, threads = sys.argv[1:]
manifest = json.load(open(f"{model_folder}/manifest.json"))
layout, model = manifest["logs"]["layout"], manifest["logs"]["items"]
[item], [head], [marked] = layout["items"], model["heads"], manifest["marks"]["items"]
vocabulary = pd.DataFrame(json.load(open(tokens_path)))
V, UNKNOWN, STEPS_PER_BATCH = len(vocabulary), 1, 16384
opens, closes, answers, family = (vocabulary[name].to_numpy() for name in ["opensVisit", "closesVisit", "answers", "family"])
kinds = [(vocabulary.kind == kind).to_numpy() for kind in ["item", "tool", "system"]]
pair_number = np.zeros(V * V, np.int32)
pair_number[layout["pairs"]] = 1 + np.arange(len(layout["pairs"]))
block = 4 * V + len(layout["pairs"])
means, sds = (np.array([scale[name] for scale in item["scales"]], float) for name in ["mean", "sd"])
K, columns = len(means), model["columns"][0]
column_of = np.full(block + 2 + 3 * K, len(columns))
column_of[columns] = np.arange(len(columns))
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = int(threads)
session = onnxruntime.InferenceSession(f"{model_folder}/items.onnx", options)
inputs = [feed.name for feed in session.get_inputs()]


def read_events():
    """Sorted by student and time, with ties settled and repeated rows dropped."""
    rows = pd.read_csv(logs_path, dtype={"student": str, "item": "category", "action": "category"})
    student, students = pd.factorize(rows.student)
    names, action, time = rows.action.cat.categories, rows.action.cat.codes.to_numpy(), rows.time.to_numpy()
    known = {name: token for token, name in enumerate(vocabulary.action)}
    token_of = np.array([known.get(name, UNKNOWN) for name in names], np.int32)
    step = np.where(opens[token_of], 0, np.where(closes[token_of], 2, 1))
    tie_rank = np.argsort(np.lexsort((np.array(names, str), step)))
    # One integer key sorts several times faster than three columns do.
    tick, ticks = pd.factorize(time, sort=True)
    key = (student * len(ticks) + tick) * len(names) + tie_rank[action]
    order = np.argsort(key)
    order = order[np.r_[True, np.diff(key[order]) != 0]]
    return students, np.bincount(student[order]), token_of[action[order]], time[order]


def is_first(values, width):
    """Marks each row's first occurrence of each value."""
    rows, steps = np.arange(len(values))[:, None], np.arange(values.shape[1])
    first = np.empty((len(values), width), np.int32)
    first[rows, values[:, ::-1].copy()] = steps[::-1].copy()
    return first[rows, values] == steps


def features(token, time, lengths):
    """`token` and `time` have a row for each attempt, padded with token 0."""
    (B, L), live = token.shape, token > 0
    rows, steps = np.arange(B), np.arange(L)
    interval = np.diff(time, prepend=time[:, :1]).round(3) * live
    opening = opens[token]
    gap = np.where(opening, 0, interval)
    counted = live & (steps > 0) & ~(opening & item["closes"])
    seconds = np.where(counted.any(1), (interval * counted).sum(1), np.nan)
    is_open = ~closes[token[rows, lengths - 1]]
    threshold, cuts = 0.1 * item["timing"]["meanSeconds"], item["timing"]["secondsCuts"]
    rapid = ~is_open & (seconds < (threshold if cuts[1] > 0 and cuts[2] >= threshold else 0))
    new, repeat = is_first(token, V) & live, live & (np.diff(token, prepend=0) == 0)
    after = np.pad(gap[:, 1:], ((0, 0), (0, 1)))

    paused, pause = live & ~opening, np.log1p(gap)
    pauses = np.where(paused.any(1), paused.sum(1), np.nan)
    mean, answering = pause.sum(1) / pauses, answers[token]
    latest_answer = np.take_along_axis(token * answering, np.maximum.accumulate(steps * answering, 1), 1)
    changes = (np.diff(latest_answer, prepend=0) != 0).sum(1) - 1
    raw = np.column_stack([
        np.log1p(seconds), np.log1p(lengths), np.log1p(new.sum(1)),
        pause[rows, paused.argmax(1)] + 0 * pauses, pause[rows, L - 1 - paused[:, ::-1].argmax(1)] + 0 * pauses,
        mean, np.sqrt(np.maximum(0, (pause * pause).sum(1) / pauses - mean**2)), pause.max(1) + 0 * pauses,
        rapid, np.log1p(1 + opening[:, 1:].sum(1)), np.log1p(np.maximum(0, changes)), np.log1p(repeat.sum(1)),
        *(np.log1p((kind[token] & live).sum(1)) for kind in kinds), np.log1p((after * kinds[1][token]).sum(1) + 0 * seconds),
    ])
    z = np.clip((raw - means) / np.where(sds > 0, sds, np.nan), -4, 4)

    cell = rows[:, None] * V + token
    counts, spent = np.bincount(cell.ravel())[cell], np.bincount(cell.ravel(), after.ravel())[cell]
    ends_family = is_first(family[token][:, ::-1], V)[:, ::-1] & live
    pair = pair_number[token[:, :-1] * V + token[:, 1:]]
    scores = np.stack([z, np.abs(z) - np.sqrt(2 / np.pi)], 2).reshape(B, -1)
    own = np.nan_to_num(np.column_stack([np.ones(B), is_open, scores, z * is_open[:, None]]))
    ids = np.hstack([4 * token + k for k in range(4)] + [4 * V - 1 + pair, np.tile(block + np.arange(2 + 3 * K), (B, 1))], dtype=np.int32)
    values = np.hstack(
        [new, new * np.log(counts), new * 0.3 * np.log1p(spent), ends_family, is_first(pair, pair_number.max() + 1) & (pair > 0), own],
        dtype=np.float32,
    )
    expert = np.zeros((B, len(columns) + 1), np.float32)
    expert[rows[:, None], np.where(values != 0, column_of[ids], len(columns))] = values
    numbers = np.stack([0.7 * np.log(0.25 + gap.T) - 0.6, 0.5 * np.log1p(gap.cumsum(1).T) - 1.5, new.T, repeat.T], 2, dtype=np.float32)
    feeds = {
        "tokens": token.T, "padding": (~live.T)[:, :, None].astype(np.float32), "lengths": lengths.astype(np.int32),
        "heads": np.zeros(B, np.int32), "numbers": numbers, "expert": expert[:, :-1], "featureIds": ids, "featureValues": values[:, None],
    }
    return {name: np.ascontiguousarray(feeds[name]) for name in inputs}, is_open, rapid, seconds


def blended(outputs, conditions):
    blend, rates, classes = model["blend"], np.array(head["rates"]), np.array(head["classes"])
    logits = np.log(rates) + blend["biases"][0]
    class_base = np.log(np.bincount(classes, rates))[classes]
    head_weights = blend["headLogWeights"][0] or np.zeros(len(outputs))
    for output, weights, own in zip(outputs, blend["logWeights"], head_weights):
        logits = logits + np.exp(conditions @ weights + own)[:, None] * (output[:, classes] - class_base)
    chances = np.exp(logits - logits.max(1, keepdims=True))
    return chances / chances.sum(1, keepdims=True)


students, lengths, tokens, times = read_events()
starts, by_length = np.cumsum(lengths) - lengths, np.argsort(-lengths)
chances, effort = np.empty((len(lengths), len(head["rates"]))), np.empty(len(lengths))
done = 0
while done < len(lengths):
    longest = lengths[by_length[done]]
    batch = by_length[done : done + max(1, STEPS_PER_BATCH // longest)]
    done += len(batch)
    steps, own_lengths = np.arange(longest), lengths[batch, None]
    places = starts[batch, None] + np.minimum(steps, own_lengths - 1)
    feeds, is_open, rapid, seconds = features(tokens[places] * (steps < own_lengths), times[places], lengths[batch])
    chances[batch] = blended(session.run(model["blend"]["signals"], feeds), np.column_stack([np.ones(len(batch)), is_open, rapid]))
    effort[batch] = ~rapid + 0 * seconds

marks = np.array(marked["scoreValues"])
results = {"student": students, "effort": effort, f"{item['id']}_p_correct": chances[:, marks > marks[-1] / 2].sum(1)}
if len(marks) > 2:
    results[f"{item['id']}_expected"] = chances @ marks
pd.DataFrame(results).round(6).to_csv(out_path, index=False)

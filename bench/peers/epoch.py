"""PyTorch's CPU time for one training epoch, at its best: batches sorted by length, one thread.

Reads one JSON line for each epoch to time, {cell, units, layers, lengths}, and answers with milliseconds. bench/epoch.ts
alternates these with its own epochs, so that both meet the same load on the machine.
"""
import json, sys, time
import torch

torch.set_num_threads(1)
TOKENS, EMBEDDING, BATCH = 40, 16, 32

for line in sys.stdin:
    shape = json.loads(line)
    lengths = torch.tensor(shape["lengths"])
    tokens, target = torch.randint(1, TOKENS, (len(lengths), int(lengths.max()))), torch.randn(len(lengths))
    embed, head = torch.nn.Embedding(TOKENS, EMBEDDING), torch.nn.Linear(shape["units"], 1)
    cell = getattr(torch.nn, shape["cell"].upper())(EMBEDDING, shape["units"], shape["layers"], batch_first=True)
    adam = torch.optim.Adam([*embed.parameters(), *cell.parameters(), *head.parameters()])
    for _ in range(2):  # The first epoch warms up.
        start = time.process_time()
        for rows in lengths.argsort().split(BATCH):
            states = cell(embed(tokens[rows, : lengths[rows].max()]))[0]
            loss = ((head(states[torch.arange(len(rows)), lengths[rows] - 1])[:, 0] - target[rows]) ** 2).mean()
            adam.zero_grad()
            loss.backward()
            adam.step()
    print(1000 * (time.process_time() - start), flush=True)

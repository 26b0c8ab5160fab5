/**
 * The network again in TensorFlow.js: one row at a time, so with no padding, on its own Keras cells and gradients.
 * Its GRU resets before the recurrent product, where ours resets after, so that cell is spelt out from PyTorch's
 * formula here, and is also checked by finite differences.
 */
import * as tf from "@tensorflow/tfjs";
import { expertScale } from "../../../training/network/weights.ts";

tf.env().set("PROD", true);

const columns = (matrix, start, count) => matrix.slice([0, start], [-1, count]);
const affine = (matrix, ...parts) => tf.concat(parts, 1).matMul(matrix, false, true);
const one = () => tf.ones([1, 1]);

function kerasStep(makeCell, matrix, width, units) {
  const cell = makeCell({ units, recurrentActivation: "sigmoid" });
  const reading = (value) => ({ read: () => value });
  cell.kernel = reading(columns(matrix, 0, width).transpose());
  cell.bias = reading(columns(matrix, width, 1).flatten());
  cell.recurrentKernel = reading(columns(matrix, width + 1, units).transpose());
  return (x, states) => cell.call([x, ...states], {}).slice(1);
}

const STEPS = {
  rnn: (matrix, width, units) => kerasStep(tf.layers.simpleRNNCell, matrix, width, units),
  lstm(matrix, width, units) {
    const [input, output, forget, candidate] = tf.split(matrix, 4);
    return kerasStep(tf.layers.lstmCell, tf.concat([input, forget, candidate, output]), width, units);
  },
  gru:
    (matrix, width, units) =>
    (x, [h]) => {
      const [gates, fromInput, fromState] = tf.split(matrix, [2 * units, units, units]);
      const [z, r] = tf.split(affine(gates, x, one(), h).sigmoid(), 2, 1);
      const n = affine(columns(fromInput, 0, width + 1), x, one())
        .add(r.mul(affine(columns(fromState, width, 1 + units), one(), h)))
        .tanh();
      return [tf.sub(1, z).mul(n).add(z.mul(h))];
    },
};

function pass(spec, weights, name, xs) {
  const step = STEPS[spec.cell](weights[name], xs[0].shape[1], spec.units);
  let states = Array(spec.cell === "lstm" ? 2 : 1).fill(tf.zeros([1, spec.units]));
  return xs.map((x) => {
    states = step(x, states);
    return states[0];
  });
}

function rowLogits({ spec, rows }, weights, row) {
  const slice = (values, index, width) => tf.tensor2d(values.slice(index * width, (index + 1) * width), [1, width]);
  let xs = [];
  for (let step = rows.starts[row]; step < rows.starts[row + 1]; step++) {
    const parts = spec.tokenParts[rows.tokens[step]];
    const chosen = tf.tensor2d([Array.from({ length: spec.partCount }, (_, part) => Number(parts.includes(part)))]);
    xs.push(tf.concat([chosen.matMul(weights.parts), slice(rows.numbers, step, spec.numberWidth)], 1));
  }
  let last = [];
  for (let layer = 0; layer < spec.layers; layer++) {
    const forward = pass(spec, weights, `layer${layer}.forward`, xs);
    const reverse = spec.bidirectional ? pass(spec, weights, `layer${layer}.reverse`, xs.toReversed()) : [];
    last = [forward.at(-1), ...reverse.slice(-1)];
    xs = forward.map((h, step) => (spec.bidirectional ? tf.concat([h, reverse.at(-1 - step)], 1) : h));
  }
  const steps = tf.concat(spec.stepDense ? xs.map((x) => affine(weights.stepDense, x, one()).relu()) : xs);
  const pooled = { last: tf.concat(last, 1), mean: steps.mean(0, true), max: steps.max(0, true) };
  const expert = slice(rows.expert, row, spec.expertWidth).mul(expertScale(spec));
  const features = [...spec.pooling.map((kind) => pooled[kind]), expert, one()];
  if (spec.hidden) features.push(affine(weights.hidden, ...features).relu());
  const head = rows.heads[row];
  return affine(weights.heads.slice([head], [1]).squeeze([0]), ...features).slice([0, 0], [1, spec.headOutputs[head]]);
}

/** Each row's logits, the weighted sum of the rows' losses, and its gradient for each weight. */
export function reference(task, weights) {
  const names = Object.keys(weights);
  const logits = [];
  const lossOf = (...tensors) => {
    const byName = Object.fromEntries(names.map((name, index) => [name, tensors[index]]));
    const losses = Array.from(task.targets.values, (target, row) => {
      const output = rowLogits(task, byName, row).flatten();
      logits[row] = output.dataSync();
      const loss = output.size === 1 ? output.sub(target).square() : output.logSumExp().sub(output.slice(target, 1));
      return loss.mul(task.targets.weights[row]);
    });
    return tf.concat(losses).sum();
  };
  const { value, grads } = tf.valueAndGrads(lossOf)(
    names.map((name) => tf.tensor(weights[name].data, weights[name].dims)),
  );
  const gradients = Object.fromEntries(names.map((name, index) => [name, grads[index].dataSync()]));
  return { logits, loss: value.dataSync()[0], gradients };
}

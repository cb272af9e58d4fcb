// One layer of the head while it learns: forwards, backwards, and a step of Adam.
import type { Layer } from '../../../inspect/engines/text/names/head';
import { random } from './chance';
import type { Matrix, Products } from './matrices';

const WEIGHT_DECAY = 0.05;

/** Adam with decoupled weight decay, for gradients that are already summed over a batch. */
function adamOf(values: Float32Array, decay: number) {
  const [means, squares] = [new Float32Array(values.length), new Float32Array(values.length)];
  let steps = 0;
  return (gradient: Float32Array, rate: number) => {
    const warmth = 1 - 0.99 ** ++steps;
    for (let at = 0; at < values.length; at++) {
      const slope = gradient[at] as number;
      const mean = 0.9 * (means[at] as number) + 0.1 * slope;
      const square = 0.99 * (squares[at] as number) + 0.01 * slope * slope;
      means[at] = mean;
      squares[at] = square;
      (values[at] as number) -=
        rate * (mean / (Math.sqrt(square / warmth) + 1e-6) + decay * (values[at] as number));
    }
  };
}

export class Convolution {
  readonly layer: Layer;
  private readonly stepWeights;
  private readonly stepBiases;
  /** For each word, the inputs of all the words in its kernel. */
  private seen: Matrix;

  constructor(
    private readonly products: Products,
    private readonly inputs: number,
    { units, kernel, dilation }: { units: number; kernel: number; dilation: number },
  ) {
    const columns = kernel * inputs;
    const weights = new Float32Array(units * columns).map(() => (2 * random() - 1) * Math.sqrt(3 / columns));
    this.layer = { kernel, dilation, weights, biases: new Float32Array(units) };
    this.stepWeights = adamOf(weights, WEIGHT_DECAY);
    this.stepBiases = adamOf(this.layer.biases, 0);
    this.seen = { values: new Float32Array(), columns };
  }

  /** `texts` says for each row which text it is from, as a word must not see the next text of its batch. */
  async forward(input: Float32Array, texts: number[]): Promise<Float32Array> {
    const { weights, biases, kernel } = this.layer;
    const { columns } = this.seen;
    const values = kernel === 1 ? input : new Float32Array(texts.length * columns);
    if (kernel > 1)
      this.forEachTap(texts, (from, to) => values.set(input.subarray(from, from + this.inputs), to));
    this.seen = { values, columns };
    const { values: output } = await this.products.rightTransposed(this.seen, { values: weights, columns });
    for (let row = 0; row < output.length; row += biases.length)
      for (let unit = 0; unit < biases.length; unit++)
        (output[row + unit] as number) += biases[unit] as number;
    return output;
  }

  /** The errors of the last input, from those of its output. */
  async backward(errors: Float32Array, texts: number[]): Promise<Float32Array> {
    const { weights, biases } = this.layer;
    const { values } = await this.products.plain(
      { values: errors, columns: biases.length },
      { values: weights, columns: this.seen.columns },
    );
    const { inputs } = this;
    const result = new Float32Array(texts.length * inputs);
    this.forEachTap(texts, (from, to) => {
      for (let at = 0; at < inputs; at++) (result[from + at] as number) += values[to + at] as number;
    });
    return result;
  }

  async learn(errors: Float32Array, rate: number): Promise<void> {
    const columns = this.layer.biases.length;
    this.stepWeights(
      (await this.products.leftTransposed({ values: errors, columns }, this.seen)).values,
      rate,
    );
    const sums = new Float32Array(columns);
    for (let row = 0; row < errors.length; row += columns)
      for (let unit = 0; unit < columns; unit++) (sums[unit] as number) += errors[row + unit] as number;
    this.stepBiases(sums, rate);
  }

  /** Visits where each word of each kernel starts in the input, and in `seen`. */
  private forEachTap(texts: number[], visit: (from: number, to: number) => void): void {
    const { kernel, dilation } = this.layer;
    for (let row = 0; row < texts.length; row++)
      for (let tap = 0; tap < kernel; tap++) {
        const other = row + (tap - (kernel - 1) / 2) * dilation;
        if (texts[other] === texts[row]) visit(other * this.inputs, (row * kernel + tap) * this.inputs);
      }
  }
}

// The network that tags each word. tools/train/names/train.ts writes its weights.

/** Places and organisations are never reported. Telling them apart helps the head to learn what a name is. */
export const TAGS = ['OTHER', 'NAME', 'ADDRESS', 'PLACE', 'ORGANIZATION'] as const;
export type Tag = (typeof TAGS)[number];

/** A convolution along the words. The last layer gives a score for each tag, and the others end in a ReLU. */
export interface Layer {
  /** How many words it sees: an odd number, with the word itself in the middle. */
  kernel: number;
  /** How far apart they are. */
  dilation: number;
  /** By unit, then by word of the kernel, then by input. */
  weights: Float32Array;
  biases: Float32Array;
}

/** Each unit's weights are base64 of int8, to be multiplied by its scale. */
export interface StoredLayer {
  kernel: number;
  dilation: number;
  units: { scale: number; bias: number; weights: string }[];
}

export function readLayer({ kernel, dilation, units }: StoredLayer): Layer {
  const weights = units.flatMap((unit) =>
    Array.from(new Int8Array(Buffer.from(unit.weights, 'base64')), (weight) => weight * unit.scale),
  );
  const biases = Float32Array.from(units, ({ bias }) => bias);
  return { kernel, dilation, weights: Float32Array.from(weights), biases };
}

export function storeLayer({ kernel, dilation, weights, biases }: Layer): StoredLayer {
  const width = weights.length / biases.length;
  const units = Array.from(biases, (bias, unit) => {
    const own = weights.subarray(unit * width, (unit + 1) * width);
    const scale = Math.max(...own.map(Math.abs)) / 127;
    const integers = Int8Array.from(own, (weight) => Math.round(weight / scale));
    return { scale, bias, weights: Buffer.from(integers.buffer).toString('base64') };
  });
  return { kernel, dilation, units };
}

// In JavaScript's loops the head would cost more than the encoder, so it runs as an ONNX graph too.
import { onnx } from 'onnx-proto';
import type * as Runtime from 'onnxruntime-common';
import type { Layer } from './head';

const { FLOAT } = onnx.TensorProto.DataType;
const { INT, INTS } = onnx.AttributeProto.AttributeType;

const list = (name: string, ints: number[]) => ({ name, type: INTS, ints });
const typed = (name: string) => ({ name, type: { tensorType: { elemType: FLOAT } } });
/** ONNX convolves along the last axis, and our rows have their inputs there. */
const SWAP_AXES = [list('perm', [0, 2, 1])];

const inputWidth = ({ weights, biases, kernel }: Layer) => weights.length / biases.length / kernel;

function graphOf(layers: Layer[], last: 'Relu' | 'Softmax'): Uint8Array {
  const node: onnx.INodeProto[] = [];
  const initializer: onnx.ITensorProto[] = [];
  const add = (opType: string, input: string[], attribute: onnx.IAttributeProto[] = []) => {
    const name = `node${node.length}`;
    node.push({ opType, input, output: [name], attribute });
    return name;
  };
  const constant = (dims: number[], values: Float32Array) => {
    const name = `constant${initializer.length}`;
    initializer.push({ name, dims, dataType: FLOAT, rawData: new Uint8Array(values.slice().buffer) });
    return name;
  };

  let state = add('Transpose', ['rows'], SWAP_AXES);
  for (const layer of layers) {
    const { kernel, dilation, weights, biases } = layer;
    const reach = (dilation * (kernel - 1)) / 2;
    const filters = add(
      'Transpose',
      [constant([biases.length, kernel, inputWidth(layer)], weights)],
      SWAP_AXES,
    );
    const inputs = [state, filters, constant([biases.length], biases)];
    state = add('Conv', inputs, [list('dilations', [dilation]), list('pads', [reach, reach])]);
    const isSoftmax = layer === layers.at(-1) && last === 'Softmax';
    state = isSoftmax ? add('Softmax', [state], [{ name: 'axis', type: INT, i: 1 }]) : add('Relu', [state]);
  }
  const output = [typed(add('Transpose', [state], SWAP_AXES))];
  return onnx.ModelProto.encode({
    irVersion: 8,
    opsetImport: [{ version: 17 }],
    graph: { name: 'names', node, initializer, input: [typed('rows')], output },
  }).finish();
}

/** The result takes a row of inputs for each word, and gives a row of outputs for each. */
export async function compileLayers(
  { InferenceSession, Tensor }: typeof Runtime,
  layers: Layer[],
  last: 'Relu' | 'Softmax',
): Promise<(rows: Float32Array) => Promise<Float32Array>> {
  const session = await InferenceSession.create(graphOf(layers, last), { intraOpNumThreads: 1 });
  const width = inputWidth(layers[0] as Layer);
  return async (rows) => {
    const outputs = await session.run({ rows: new Tensor('float32', rows, [1, rows.length / width, width]) });
    return Object.values(outputs)[0]?.data as Float32Array;
  };
}

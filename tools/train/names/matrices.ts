// Training is nearly all products of matrices, which ONNX Runtime works out some fifty times faster than a loop.
import { onnx } from 'onnx-proto';
import type * as Runtime from 'onnxruntime-common';

export interface Matrix {
  values: Float32Array;
  columns: number;
}

async function loadProduct({ InferenceSession, Tensor }: typeof Runtime, transposed?: 'transA' | 'transB') {
  const typed = (name: string) => ({
    name,
    type: { tensorType: { elemType: onnx.TensorProto.DataType.FLOAT } },
  });
  const attribute = transposed
    ? [{ name: transposed, type: onnx.AttributeProto.AttributeType.INT, i: 1 }]
    : [];
  const graph = {
    name: 'product',
    node: [{ opType: 'Gemm', input: ['left', 'right'], output: ['product'], attribute }],
    input: [typed('left'), typed('right')],
    output: [typed('product')],
  };
  const model = onnx.ModelProto.encode({ irVersion: 8, opsetImport: [{ version: 17 }], graph }).finish();
  const session = await InferenceSession.create(model, { intraOpNumThreads: 1 });
  const tensorOf = ({ values, columns }: Matrix) =>
    new Tensor('float32', values, [values.length / columns, columns]);
  return async (left: Matrix, right: Matrix): Promise<Matrix> => {
    const { product } = await session.run({ left: tensorOf(left), right: tensorOf(right) });
    return { values: product?.data as Float32Array, columns: product?.dims[1] as number };
  };
}

export const loadProducts = async (runtime: typeof Runtime) => ({
  plain: await loadProduct(runtime),
  leftTransposed: await loadProduct(runtime, 'transA'),
  rightTransposed: await loadProduct(runtime, 'transB'),
});

export type Products = Awaited<ReturnType<typeof loadProducts>>;

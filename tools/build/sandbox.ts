import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BuildOptions, Plugin } from 'esbuild';
import { BUNDLE_FILES } from '../../inspect/sandbox/protocol';
import { bundle, distDir, projectRoot } from './bundle';
import { writeNotices } from './sandbox-notices';

const OUTPUT = 'lambdas/scanner';
const HEIF_MODULE = 'libheif-js/libheif-wasm/libheif-bundle.js';

const PDFIUM_MODULE = '@embedpdf/pdfium';

const installed = (path: string) => join(projectRoot, 'node_modules', path);
const output = (name: string) => join(distDir, OUTPUT, name);

/** libheif is under the LGPL, so it stays a file of its own that a user can replace. */
const separateHeifDecoder: Plugin = {
  name: 'separate-heif-decoder',
  setup(build) {
    build.onResolve({ filter: new RegExp(`^${HEIF_MODULE}$`) }, () => ({
      path: `./${BUNDLE_FILES.heifDecoder}`,
      external: true,
    }));
  },
};

/** nsfwjs ships its model as scripts: one exports the graph, and each shard of weights a string of base64. */
function extractImageModel(): void {
  const load = (name: string) => require(installed(`nsfwjs/dist/models/mobilenet_v2_mid/${name}.min.js`));
  const graph: { weightsManifest: { paths: string[] }[] } = load('model');
  const shards = graph.weightsManifest
    .flatMap(({ paths }) => paths)
    .map((path) => Buffer.from(load(path), 'base64'));
  writeFileSync(output(BUNDLE_FILES.modelGraph), JSON.stringify(graph));
  writeFileSync(output(BUNDLE_FILES.modelWeights), Buffer.concat(shards));
  copyFileSync(
    installed(`@tensorflow/tfjs-backend-wasm/dist/${BUNDLE_FILES.modelRuntime}`),
    output(BUNDLE_FILES.modelRuntime),
  );
}

export const bundleWorker = ({ plugins = [], ...options }: BuildOptions): Promise<void> =>
  bundle('inspect/sandbox/worker.entry.ts', `${OUTPUT}/${BUNDLE_FILES.worker}`, {
    plugins: [separateHeifDecoder, ...plugins],
    // Its ES module needs `import.meta`, which this bundle lacks.
    alias: { [PDFIUM_MODULE]: require.resolve(PDFIUM_MODULE) },
    // `import()` ignores NODE_PATH, by which Lambda offers the layer's sharp. This turns it into `require`.
    supported: { 'dynamic-import': false },
    ...options,
  });

export async function buildSandbox(): Promise<void> {
  mkdirSync(output('.'), { recursive: true });
  extractImageModel();
  copyFileSync(require.resolve(`${PDFIUM_MODULE}/pdfium.wasm`), output(BUNDLE_FILES.pdfium));
  await Promise.all([
    bundleWorker({ plugins: [writeNotices(output(BUNDLE_FILES.notices))] }),
    bundle(installed(HEIF_MODULE), `${OUTPUT}/${BUNDLE_FILES.heifDecoder}`),
  ]);
}

import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AssetStaging, Stack } from 'aws-cdk-lib';
import { createLayers } from '../../lib/layers';
import { newApp } from './synthesize';

// As on macOS or Arm.
jest.mock('../../layers/clamav', () => ({
  ...jest.requireActual('../../layers/clamav'),
  buildClamavLayer() {},
}));

const root = mkdtempSync(join(tmpdir(), 'scangate-docker-'));
const cache = join(root, 'scangate');
process.env.XDG_CACHE_HOME = root;
afterAll(() => rmSync(root, { recursive: true }));

/** Stands in for Docker: it notes its arguments, and puts one file where the layer belongs. */
function installDocker(clamavVersion) {
  process.env.CDK_DOCKER = join(root, 'docker');
  const script = `#!/bin/sh
echo "$@" >> '${root}/runs'
for word; do case $word in *:/layer*) echo ${clamavVersion} > "\${word%%:*}/clamd";; esac; done`;
  writeFileSync(process.env.CDK_DOCKER, script, { mode: 0o755 });
}

function layerKey() {
  const stack = new Stack(newApp());
  return stack.resolve(
    createLayers(stack, { imageEngine: 'off', textEngine: 'off', ocrLanguages: [] }).clamav[0].node
      .defaultChild.content,
  ).s3Key;
}

test('without Docker, one sentence says what to do, and no half-built layer stays', () => {
  process.env.CDK_DOCKER = join(root, 'missing');
  expect(layerKey).toThrow('Start Docker, or deploy from Debian or Ubuntu on x86-64.');
  expect(readdirSync(cache)).toEqual([]);
});

test('Docker runs the recipe once, and a newer ClamAV is deployed after the cache is cleared', () => {
  installDocker(1);
  const first = layerKey();
  expect(layerKey()).toBe(first);
  expect(readFileSync(join(root, 'runs'), 'utf8')).toMatch(
    /^run .*--platform linux\/amd64 .*debian:12-slim bash \/recipe\/build\.sh \/layer\n$/,
  );

  installDocker(2);
  rmSync(cache, { recursive: true });
  // The CDK remembers a folder's hash for as long as its process runs.
  AssetStaging.clearAssetHashCache();
  expect(layerKey()).not.toBe(first);
});

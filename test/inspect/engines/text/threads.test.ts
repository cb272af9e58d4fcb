import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { EncoderThreads } from '../../../../inspect/engines/text/transformer/threads';
import { waitFor } from '../../../support/wait-for';

/** Its state is a text's first token, and the thread that ran it. The token 0 fails. */
const RUNTIME = `
exports.Tensor = class { constructor(_type, data) { this.data = data; } };
exports.InferenceSession = {
  async create(file) {
    if (file === 'damaged') throw new Error('No model');
    return {
      async run({ tokens: { data: [token] } }, [name]) {
        if (token === 0) throw new Error('No run');
        return { [name]: { data: Float32Array.of(token, require('node:worker_threads').threadId) } };
      },
    };
  },
};`;

const dir = mkdtempSync(join(tmpdir(), 'scangate-threads-'));
mkdirSync(join(dir, 'node_modules'));
writeFileSync(join(dir, 'node_modules/onnxruntime-node.js'), RUNTIME);
afterAll(() => rmSync(dir, { recursive: true }));

const threadsOn = (modelFile) => new EncoderThreads({ runtimeFile: join(dir, 'index.js'), modelFile });
const run = async (threads, token) => [...(await threads.run([token], ['layer']))[0]];

test('each text gets its own states, and a backlog is shared with a second core', async () => {
  const threads = threadsOn('model');
  await threads.start();
  const tokens = Array.from({ length: 100 }, (_, at) => at + 1);
  await waitFor(async () => {
    const states = await Promise.all(tokens.map((token) => run(threads, token)));
    expect(states.map(([token]) => token)).toEqual(tokens);
    return new Set(states.map(([, thread]) => thread)).size === Math.min(availableParallelism(), 2);
  });
});

test('a model that does not load fails the start, and every text', async () => {
  const threads = threadsOn('damaged');
  await expect(threads.start()).rejects.toMatchObject({ message: 'No model' });
  await expect(run(threads, 1)).rejects.toMatchObject({ message: 'No model' });
});

test('a thread that dies fails its text, and is replaced for the next', async () => {
  const threads = threadsOn('model');
  await expect(run(threads, 0)).rejects.toMatchObject({ message: 'No run' });
  expect((await run(threads, 7))[0]).toBe(7);
});

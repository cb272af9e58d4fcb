// ONNX Runtime blocks the thread that calls it, and a sentence is too short to share out. So each core gets its own.
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';

/** Each holds the weights, about 130 MB. */
const THREADS = Math.min(availableParallelism(), 2);
/** A message or a short text is done before another thread could have started. */
const BACKLOG_FOR_A_THREAD = 8;

const [IS_EXITING, CALLS] = [0, 1];
const EXIT_WAIT_MS = 5000;

const SERVE = `
const { parentPort, workerData: { runtimeFile, modelFile, state } } = require('node:worker_threads');
const row = (values) => new runtime.Tensor('int64', values, [1, values.length]);
async function unlessExiting(call) {
  Atomics.add(state, ${CALLS}, 1);
  try {
    if (!Atomics.load(state, ${IS_EXITING})) await call();
  } finally {
    Atomics.sub(state, ${CALLS}, 1);
    Atomics.notify(state, ${CALLS});
  }
}
let runtime;
unlessExiting(async () => {
  runtime = require('node:module').createRequire(runtimeFile)('onnxruntime-node');
  const session = await runtime.InferenceSession.create(modelFile, { intraOpNumThreads: 1 });
  parentPort.on('message', ({ tokens, outputs }) => unlessExiting(async () => {
    const states = await session.run({ tokens: row(tokens), positions: row([...tokens.keys()]) }, outputs);
    parentPort.postMessage(outputs.map((name) => states[name].data));
  }));
  parentPort.postMessage('ready');
});`;

const state = new Int32Array(new SharedArrayBuffer(8));

// A thread that is ended inside the runtime aborts the process, and its exit code is lost.
process.once('exit', () => {
  Atomics.store(state, IS_EXITING, 1);
  for (let calls = Atomics.load(state, CALLS); calls > 0; calls = Atomics.load(state, CALLS))
    if (Atomics.wait(state, CALLS, calls, EXIT_WAIT_MS) === 'timed-out') break;
});

interface Job {
  tokens: number[];
  outputs: string[];
  resolve(states: Float32Array[]): void;
  reject(error: unknown): void;
}

/** Runs one text at a time on each thread: in a batch, texts would share the scales of quantization, and change each other's scores. */
export class EncoderThreads {
  private readonly waiting: Job[] = [];
  /** The jobs that each thread has been sent. It answers them in order. */
  private readonly ready = new Map<Worker, Job[]>();
  private started = 0;

  constructor(private readonly files: { runtimeFile: string; modelFile: string }) {}

  /** Rejects if the model does not load. */
  async start(): Promise<void> {
    const [worker, sent] = [
      new Worker(SERVE, { eval: true, workerData: { ...this.files, state } }),
      [] as Job[],
    ];
    this.started++;
    worker.on('error', (error) => {
      this.ready.delete(worker);
      const isLast = --this.started === 0;
      for (const job of [...sent, ...(isLast ? this.waiting.splice(0) : [])]) job.reject(error);
    });
    await once(worker, 'message');
    this.ready.set(worker, sent);
    worker.on('message', (states: Float32Array[]) => {
      const job = sent.shift();
      this.dispatch();
      job?.resolve(states);
    });
    this.dispatch();
  }

  run(tokens: number[], outputs: string[]): Promise<Float32Array[]> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ tokens, outputs, resolve, reject });
      this.dispatch();
      const isNeeded = this.started === 0 || this.waiting.length >= BACKLOG_FOR_A_THREAD;
      // The waiting jobs hear of a failure, unless another thread can take them.
      if (isNeeded && this.started < THREADS) this.start().catch(() => {});
    });
  }

  /** A thread has its next job at hand, so that it never waits for this one. An idle thread keeps no process alive. */
  private dispatch(): void {
    for (const most of [1, 2, 3])
      for (const [worker, sent] of this.ready) {
        const job = sent.length < most && this.waiting.shift();
        if (!job) continue;
        sent.push(job);
        worker.postMessage({ tokens: job.tokens, outputs: job.outputs });
      }
    for (const [worker, sent] of this.ready) worker[sent.length > 0 ? 'ref' : 'unref']();
  }
}

// ONNX Runtime blocks the thread that calls it, and a sentence is too short to share out. So each core gets its own.
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';

/** Each holds the weights, about 130 MB. */
const THREADS = Math.min(availableParallelism(), 2);
/** A message or a short text is done before another thread could have started. */
const BACKLOG_FOR_A_THREAD = 8;

const SERVE = `
const { parentPort, workerData: { runtimeFile, modelFile } } = require('node:worker_threads');
const { InferenceSession, Tensor } = require('node:module').createRequire(runtimeFile)('onnxruntime-node');
const row = (values) => new Tensor('int64', values, [1, values.length]);
InferenceSession.create(modelFile, { intraOpNumThreads: 1 }).then((session) => {
  parentPort.on('message', async ({ tokens, outputs }) => {
    const states = await session.run({ tokens: row(tokens), positions: row([...tokens.keys()]) }, outputs);
    parentPort.postMessage(outputs.map((name) => states[name].data));
  });
  parentPort.postMessage('ready');
});`;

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
    const [worker, sent] = [new Worker(SERVE, { eval: true, workerData: this.files }), [] as Job[]];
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

import { EventEmitter, once } from 'node:events';
import { MINUTE_MS } from '../core/time';
import { FunctionProcess, type FunctionSpec } from './function-process';

/** A scanner holds a gigabyte of definitions, which a laptop wants back. */
const IDLE_MS = 10 * MINUTE_MS;

export class ThrottledError extends Error {}

export interface PoolOptions {
  tmpRoot: string;
  logFd: number;
  /** How many processes an exclusive function may have, for each of its queues. */
  scanners: number;
  /** How many invocations all functions together may have under way, like an account's concurrency quota. */
  slots: number;
}

/** Stands in for Lambda: starts a function's process when it is first needed, and again after it has died. */
export class FunctionPool {
  private readonly started = new Map<
    FunctionProcess,
    { name: string; running: number; idleTimer?: NodeJS.Timeout }
  >();
  private readonly freed = new EventEmitter().setMaxListeners(0);
  private running = 0;
  private isStopped = false;

  constructor(
    readonly specs: Map<string, FunctionSpec>,
    readonly options: PoolOptions,
  ) {}

  processes(name: string): FunctionProcess[] {
    return [...this.started].flatMap(([process, state]) =>
      state.name === name && process.isAlive ? [process] : [],
    );
  }

  async invoke(name: string, event: unknown): Promise<unknown> {
    const spec = this.specs.get(name);
    if (!spec) throw new Error(`There is no function named ${name}`);
    let process = this.available(spec);
    for (; !process; process = this.available(spec)) await once(this.freed, name);
    const state = this.started.get(process);
    if (!state || this.running >= this.options.slots) throw new ThrottledError();

    clearTimeout(state.idleTimer);
    state.running++;
    this.running++;
    try {
      return await process.invoke(event);
    } finally {
      state.running--;
      this.running--;
      if (spec.exclusive) state.idleTimer = setTimeout(() => process.kill(), IDLE_MS).unref();
      this.freed.emit(name);
    }
  }

  /** Starts a function's process ahead of its first invocation. */
  preload(name: string): void {
    const spec = this.specs.get(name);
    if (spec) this.available(spec);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    const processes = [...this.started.keys()];
    for (const process of processes) process.kill();
    await Promise.all(processes.map(({ ended }) => ended));
  }

  private available(spec: FunctionSpec): FunctionProcess | undefined {
    if (this.isStopped) throw new Error('The service has stopped');
    const alive = this.processes(spec.name);
    const free = alive.find((process) => !spec.exclusive || this.started.get(process)?.running === 0);
    if (free || alive.length >= this.options.scanners * Math.max(spec.queueCount, 1)) return free;
    const process = new FunctionProcess(spec, this.options.tmpRoot, this.options.logFd);
    this.started.set(process, { name: spec.name, running: 0 });
    void process.ended.then(() => this.started.delete(process));
    return process;
  }
}

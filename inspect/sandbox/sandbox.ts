import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { MB } from '../../core/contract/limits';
import { Failure } from '../failure';
import { SANDBOX_MEMORY_MB, SANDBOX_RESTING_MB } from '../limits';
import { REPLY_FD, readLines, sendLine } from './channel';
import type { ClamavRoot } from './native-tools';
import { type JobInput, type JobOutput, type Jobs, OUT_OF_MEMORY_SIGNAL } from './protocol';
import { MAX_REPLY_BYTES, messageSchema, parseOutput, type SandboxMessage } from './replies';

/** Nothing else is passed on, and so no credentials. Lambda finds the layer's sharp through NODE_PATH. */
const INHERITED_VARIABLES = ['PATH', 'NODE_PATH', 'LD_LIBRARY_PATH', 'TMPDIR'];

/** A job is killed when the signal aborts or its seconds are up, whichever is first. */
export interface TimeLimit {
  signal?: AbortSignal;
  seconds?: number;
}

type JobReply = Exclude<SandboxMessage, { toolPids: unknown }>;

export class JobTimeout extends Failure {
  constructor() {
    super('limit_exceeded', 'The file could not be read in the time allowed.', 'interruption');
  }
}

const badReply = () =>
  new Failure('unreadable', 'The parser gave a reply that is not valid.', 'interruption');

function failureFor(signal: NodeJS.Signals | null): Failure {
  // V8 aborts when its heap is full.
  if (signal === OUT_OF_MEMORY_SIGNAL || signal === 'SIGABRT')
    return new Failure(
      'limit_exceeded',
      `Reading the file takes over ${SANDBOX_MEMORY_MB} MB of memory.`,
      'interruption',
    );
  if (signal && ['SIGSEGV', 'SIGBUS', 'SIGILL', 'SIGFPE', 'SIGTRAP'].includes(signal))
    return new Failure('unreadable', 'The file crashed its parser.', 'interruption');
  return new Failure('engine_unavailable', 'The parser process stopped.');
}

function endTool(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It had ended by itself.
  }
}

function parseMessage(line: string): SandboxMessage | undefined {
  try {
    return messageSchema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

/** One process of the sandbox. */
class Worker {
  isAlive = true;
  private readonly child: ChildProcess;
  private readonly pipes: [jobs: Socket, replies: Socket];
  private readonly ended: Promise<void>;
  private toolPids: number[] = [];
  private settle?: (outcome: JobReply | Failure) => void;

  constructor(script: string, clamavRoot: ClamavRoot) {
    const args = [
      `--max-old-space-size=${SANDBOX_MEMORY_MB / 2}`,
      '--expose-gc',
      script,
      String(SANDBOX_MEMORY_MB * MB),
    ];
    this.child = spawn(process.execPath, args, {
      env: {
        ...Object.fromEntries(INHERITED_VARIABLES.map((name) => [name, process.env[name]])),
        CLAMAV_ROOT: clamavRoot,
        // glibc otherwise keeps an arena for each of libvips's threads, and returns little of them.
        MALLOC_ARENA_MAX: '2',
      },
      // A parser's warnings can quote the file, so they are not logged.
      stdio: ['pipe', 'ignore', 'ignore', 'pipe'],
    });
    this.ended = new Promise((resolve) => {
      const onEnd = (signal: NodeJS.Signals | null) => {
        this.isAlive = false;
        for (const pid of this.toolPids.splice(0)) endTool(pid);
        this.settle?.(failureFor(signal));
        resolve();
      };
      this.child.on('exit', (_code, signal) => onEnd(signal)).on('error', () => onEnd(null));
    });
    this.pipes = [this.child.stdin as Socket, this.child.stdio[REPLY_FD] as Socket];
    // A broken pipe shows as the process's end. An idle process must not keep its parent alive.
    for (const pipe of this.pipes) pipe.on('error', () => {}).unref();
    readLines(this.pipes[1], (line) => this.hear(line), {
      maxBytes: MAX_REPLY_BYTES,
      onTooLong: () => this.reject(new Failure('limit_exceeded', 'The file holds too much to list.')),
    });
  }

  ask(job: { name: keyof Jobs; input: unknown }, { signal, seconds }: TimeLimit): Promise<JobReply> {
    return new Promise((resolve, reject) => {
      const onTimeUp = () => this.reject(new JobTimeout());
      const timer = seconds === undefined ? undefined : setTimeout(onTimeUp, seconds * 1000);
      this.settle = (outcome) => {
        this.settle = undefined;
        clearTimeout(timer);
        signal?.removeEventListener('abort', onTimeUp);
        this.child.unref();
        if (outcome instanceof Failure) reject(outcome);
        else resolve(outcome);
      };
      this.child.ref();
      signal?.addEventListener('abort', onTimeUp);
      sendLine(this.pipes[0], job);
    });
  }

  stop(): Promise<void> {
    this.isAlive = false;
    this.child.ref();
    this.child.kill('SIGKILL');
    return this.ended;
  }

  private hear(line: string): void {
    const message = parseMessage(line);
    if (message && 'toolPids' in message) this.toolPids = message.toolPids;
    else if (message && this.settle) this.settle(message);
    else this.reject(badReply());
  }

  private reject(failure: Failure): void {
    this.settle?.(failure);
    void this.stop();
  }
}

/** A resident child that parses hostile files one at a time, and is replaced when one gets the better of it. */
export class Sandbox {
  private worker: Worker | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly script: string,
    private readonly clamavRoot?: ClamavRoot,
  ) {}

  /** Rejects with a Failure. */
  run<Name extends keyof Jobs>(
    name: Name,
    input: JobInput<Name>,
    limit: TimeLimit = {},
  ): Promise<JobOutput<Name>> {
    const turn = this.queue.then(() => this.exchange(name, input, limit));
    this.queue = turn.catch(() => {});
    return turn;
  }

  async stop(): Promise<void> {
    await this.worker?.stop();
  }

  private async exchange<Name extends keyof Jobs>(
    name: Name,
    input: JobInput<Name>,
    limit: TimeLimit,
  ): Promise<JobOutput<Name>> {
    if (limit.signal?.aborted) throw new JobTimeout();
    if (!this.worker?.isAlive) this.worker = new Worker(this.script, this.clamavRoot);
    const reply = await this.worker.ask({ name, input }, limit).catch(async (error: unknown) => {
      await this.stop();
      throw error;
    });
    const parsed = 'output' in reply ? parseOutput(name, input, reply.output) : undefined;
    const isBroken = 'failure' in reply ? reply.failure.reason === 'engine_unavailable' : !parsed;
    if (isBroken || reply.rssBytes > SANDBOX_RESTING_MB * MB) await this.stop();
    if ('failure' in reply) throw new Failure(reply.failure.reason, reply.failure.note);
    if (!parsed) throw badReply();
    return parsed.output;
  }
}

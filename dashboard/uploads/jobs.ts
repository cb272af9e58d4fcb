// This tab's submissions. They go on under other pages, and wait through the end of a session.

import pMap from 'p-map';
import { createStore } from '../store';
import { isUnsent, type Job, newIdempotencyKey, type ScanOptions, type Source } from './job';
import { sendJob, whyUnscannable } from './send-job';

const UPLOADS_AT_ONCE = 3;

let nextId = 0;
const tries = new Map<number, AbortController>();

export const jobStore = createStore<Job[]>([]);

function newJob(source: Source, options: ScanOptions, id = nextId++): Job {
  const error = whyUnscannable(source);
  const state = error ? 'unscannable' : 'waiting';
  return { id, source, options, idempotencyKey: newIdempotencyKey(), state, counted: 'no', error };
}

export const updateJob = (id: number, change: Partial<Job>): void =>
  jobStore.set((jobs) => jobs.map((job) => (job.id === id ? { ...job, ...change } : job)));

/** Ends each job's earlier try. The new one can be cancelled while it waits for its turn. */
function send(jobs: Job[], onSent?: () => void): Promise<unknown> {
  const turns = jobs.map((job) => {
    const controller = new AbortController();
    tries.get(job.id)?.abort();
    tries.set(job.id, controller);
    return { job, signal: controller.signal };
  });
  const take = ({ job, signal }: (typeof turns)[number]) =>
    signal.aborted
      ? undefined
      : sendJob(job, signal, (change) => {
          updateJob(job.id, change);
          if (change.state === 'sent') onSent?.();
        });
  return pMap(turns, take, { concurrency: UPLOADS_AT_ONCE });
}

export function startJobs(sources: Source[], options: ScanOptions, onSent?: () => void): Promise<unknown> {
  const added = sources.map((source) => newJob(source, options));
  jobStore.set((jobs) => [...added, ...jobs]);
  return send(
    added.filter(({ error }) => !error),
    onSent,
  );
}

/** Repeats each request as it was. One that was refused or has expired starts afresh, with the page's present fields. */
export function retryJobs(jobs: Job[], options: ScanOptions, url = ''): void {
  const next = jobs.map((job): Job => {
    if (job.state !== 'refused' && job.state !== 'expired')
      return { ...job, state: 'waiting', error: undefined };
    return newJob((typeof job.source === 'string' && url) || job.source, options, job.id);
  });
  jobStore.set((all) => all.map((job) => next.find(({ id }) => id === job.id) ?? job));
  void send(next);
}

export function cancelJob({ id }: Job): void {
  tries.get(id)?.abort();
  updateJob(id, { state: 'cancelled', error: undefined });
}

/** Nothing more is sent until somebody asks: the next session may be another account's. */
export function pauseJobs(): void {
  for (const controller of tries.values()) controller.abort();
  jobStore.set((jobs) =>
    jobs.map((job) => (isUnsent(job) ? { ...job, state: 'paused', error: undefined } : job)),
  );
}

/** For another account, which has none of the earlier scans. */
export const adoptJobs = (): void =>
  jobStore.set((jobs) =>
    jobs.filter(isUnsent).map((job) => ({ ...newJob(job.source, job.options, job.id), state: 'paused' })),
  );

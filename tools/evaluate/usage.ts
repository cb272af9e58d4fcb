// What this process's descendants use, from counters that only Linux offers in this form.
import { readFileSync } from 'node:fs';
import type { Wanted } from '../../inspect';
import { startSubject } from './subject';

const TICKS_PER_SECOND = 100;
const SAMPLE_MS = 20;

/** Empty once the process has ended. */
function counter(pid: string, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

const childrenOf = (pid: string) => counter(pid, `task/${pid}/children`).split(' ').filter(Boolean);
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** The sandbox, and the tools that it has running. */
const sandboxPids = (): string[] =>
  childrenOf(String(process.pid))
    .filter((pid) => counter(pid, 'cmdline').includes('sandbox.js'))
    .flatMap((pid) => [pid, ...childrenOf(pid)]);

/** A process that has ended is counted with its parent's children. */
function cpuSeconds(): number {
  const ticks = (pid: string, from: number) =>
    sum(counter(pid, 'stat').split(' ').slice(from, 17).map(Number));
  return (ticks('self', 15) + sum(sandboxPids().map((pid) => ticks(pid, 13)))) / TICKS_PER_SECOND;
}

const residentMb = () =>
  sum(sandboxPids().map((pid) => Number(/VmRSS:\s*(\d+)/.exec(counter(pid, 'status'))?.[1] ?? 0) / 1024));

/** The CPU time and the peak memory of the sandbox together with Tesseract. */
export async function usageDuring(
  work: () => Promise<unknown>,
): Promise<{ seconds: number; peakMb: number }> {
  const before = cpuSeconds();
  let peakMb = 0;
  const sampling = setInterval(() => {
    peakMb = Math.max(peakMb, residentMb());
  }, SAMPLE_MS);
  await work().finally(() => clearInterval(sampling));
  return { seconds: cpuSeconds() - before, peakMb };
}

/** The cost of each file to a sandbox that has already read the first. */
export async function costsOf(files: Buffer[], wanted: Wanted) {
  const subject = startSubject();
  try {
    const costs = [];
    for (const file of [...files.slice(0, 1), ...files]) {
      subject.store(file);
      costs.push(
        await usageDuring(async () => {
          const { text } = await subject.analyseStored(wanted);
          // Giving up is quick.
          if (text?.status === 'failed' || text?.gaps?.length)
            throw new Error('A file was not read in full.');
        }),
      );
    }
    return costs.slice(1);
  } finally {
    await subject.stop();
  }
}

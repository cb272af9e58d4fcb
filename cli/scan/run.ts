import { setMaxListeners } from 'node:events';
import pMap from 'p-map';
import { ApiError, ConnectionError } from '../../client';
import { printable } from '../terminal';
import { excluding } from './exclude';
import { policyOf } from './policy-option';
import { ProgressBar } from './progress-bar';
import { type Outcome, ScanReport } from './report';
import { wantedOutputs } from './save-outputs';
import { localScanner, type ScanFlags, serviceScanner } from './scanners';
import { findTargets, type Target } from './targets';

const isFatal = (error: unknown): boolean =>
  error instanceof ConnectionError || (error instanceof ApiError && [401, 403, 429].includes(error.status));

/** Every request has the same fields but for its URL, so any other 400 is about the flags. */
const isAboutFlags = (error: unknown): boolean =>
  error instanceof ApiError && error.status === 400 && error.code !== null && error.code !== 'invalid_url';

/** Returns the exit code. */
export async function scanTargets(names: string[], flags: ScanFlags): Promise<number> {
  const policy = policyOf(flags);
  const report = new ScanReport(flags.json === true, policy !== undefined);
  const targets: Target[] = [];
  for await (const found of findTargets(names, excluding(flags.exclude ?? []))) {
    if (found === 'excluded') report.count(found);
    else targets.push(found);
  }
  const bar = new ProgressBar(process.stderr, targets.length);

  let warning: string | undefined;
  function warn(sentence: string): void {
    if (sentence.startsWith('WARNING')) warning = printable(sentence);
    bar.clear();
    console.error(printable(sentence));
  }

  const interruption = new AbortController();
  const { signal } = interruption;
  setMaxListeners(0, signal);
  const request = {
    policy,
    scanTypes: flags.types,
    outputs: wantedOutputs(flags),
    redact: flags.redact,
    signal,
  };
  const scanner = await (flags.local ? localScanner : serviceScanner)(flags, request, warn);
  // Ending this way removes a spooled copy of standard input.
  process.once('SIGINT', () => interruption.abort(new Error('Interrupted')));
  // Left alone, a closed pipe would be a stack trace and exit code 1, which means a finding.
  process.stdout.on('error', () => interruption.abort(new Error('Standard output was closed')));

  let fatalError: Error | undefined;
  async function outcomeOf(target: Target): Promise<Outcome> {
    if ('error' in target) return { error: target.error };
    if ('skipped' in target) return { skipped: target.skipped };
    if (fatalError) return { error: fatalError };
    bar.draw();
    try {
      return await scanner.scan(target, {
        filename: target.name === '-' ? flags.stdinFilename : undefined,
        onProgress: ({ sentBytes, totalBytes }) =>
          bar.update(target, totalBytes ? sentBytes / totalBytes : 1),
      });
    } catch (error) {
      if (isAboutFlags(error)) interruption.abort(error);
      if (signal.aborted || isFatal(error)) fatalError = error as Error;
      return { error: error as Error };
    }
  }

  await pMap(
    targets,
    async (target) => {
      const outcome = await outcomeOf(target);
      bar.clear();
      if (!signal.aborted || 'result' in outcome || 'decided' in outcome) report.add(target.name, outcome);
      else report.count('not scanned');
      bar.end(target);
    },
    { concurrency: flags.jobs },
  );
  await scanner.stop?.();
  bar.clear();
  // A read from a silent pipe would keep the process alive.
  if (names.includes('-')) process.stdin.destroy();
  if (isAboutFlags(signal.reason)) throw signal.reason;
  const interrupted = signal.aborted ? `${printable(signal.reason.message)}: ` : '';
  console.error(`\n${interrupted}${report.summary}`);
  // Again, because the first has scrolled away by now.
  if (warning && targets.length > 1) console.error(warning);
  return report.exitCode;
}

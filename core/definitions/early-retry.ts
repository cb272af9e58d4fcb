import { earlyRetryDelayMs, hasOfficialSet, isEarlyRetryDue } from './manifest';
import type { MirrorServices } from './official-files';

type RetryServices = MirrorServices & { maxAgeDays: number };

const isServed = async ({ definitions, maxAgeDays, clock }: RetryServices): Promise<boolean> =>
  hasOfficialSet(await definitions.readManifest(), maxAgeDays, clock());

/** Without an official set, a failed download is not left to the ordinary schedule, two hours later. */
export async function isEarlyRetryNeeded(services: RetryServices): Promise<boolean> {
  const { definitions, mirrorName, clock } = services;
  return (
    !(await isServed(services)) && isEarlyRetryDue(await definitions.readUpdaterState(), mirrorName, clock())
  );
}

/** Runs an update, and notes when an early retry may follow it. */
export async function spacingRetries<T>(services: RetryServices, update: () => Promise<T>): Promise<T> {
  const { definitions, clock } = services;
  if (await isServed(services)) return update();

  const attempts = ((await definitions.readUpdaterState()).earlyRetry?.attempts ?? 0) + 1;
  const delayRetry = () =>
    definitions.changeUpdaterState({
      earlyRetry: { attempts, notBeforeMs: clock() + earlyRetryDelayMs(attempts) },
    });
  // A run that is killed has had its turn too.
  await delayRetry();
  try {
    return await update();
  } finally {
    if (await isServed(services)) await definitions.changeUpdaterState({ earlyRetry: undefined });
    else await delayRetry();
  }
}

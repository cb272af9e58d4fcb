import { randomBytes } from 'node:crypto';
import { zipSync } from 'fflate';
import { ScanFailedError, Scangate } from '../../client';
import { createAccount, setDisabled } from '../../core/accounts/manage-accounts';
import { rotateKey } from '../../core/accounts/manage-keys';
import { readUsage } from '../../core/accounts/report-usage';
import { LIMITS } from '../../core/contract/limits';
import { eicar } from '../../core/definitions/eicar';
import { SECOND_MS } from '../../core/time';
import type { Operator } from '../operator';
import { type CheckResult, ok, problem } from './check-result';

const ACCOUNT_NAME = 'scangate doctor (made by the command)';
const SCANS_NEEDED = 2;

/** A cold start and an S3 event each take seconds, and the sweeper makes up a lost message within two minutes. */
const TIMEOUT_SECONDS = 180;

async function findIdleAccount(operator: Operator): Promise<string | undefined> {
  for (const account of await operator.accounts.list()) {
    if (account.name !== ACCOUNT_NAME || !account.disabled) continue;
    const { scans_used, scans_quota } = await readUsage(operator, account);
    if (scans_used + SCANS_NEEDED <= scans_quota) return account.id;
  }
  return undefined;
}

/** A free account, so that no statement bills these scans. It is disabled between runs. */
export async function enableTestAccount(operator: Operator) {
  const id =
    (await findIdleAccount(operator)) ??
    (await createAccount(operator, { name: ACCOUNT_NAME, plan: 'free' })).account.id;
  const apiKey = await rotateKey(operator, id);
  await setDisabled(operator, id, false);
  const client = new Scangate({ baseUrl: operator.resources.BASE_URL, apiKey, retries: 1, onWarning() {} });
  return { client, disable: () => setDisabled(operator, id, true) };
}

/** The client picks the kind of upload by size. Random padding also keeps the cache from answering in the scanner's place. */
export async function checkRoundTrip(client: Scangate, kind: 'direct' | 'presigned'): Promise<CheckResult> {
  const padding = randomBytes(kind === 'direct' ? 16 : LIMITS.directUploadBytes);
  const file = zipSync({ 'eicar.com': eicar(), padding }, { level: 0 });
  const start = Date.now();
  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * SECOND_MS);
  const { scan_id } = await client.submit(file, { scanTypes: ['virus'], signal });
  try {
    const { verdict } = await client.wait(scan_id, { signal });
    return verdict === 'infected'
      ? ok(`EICAR was found in ${((Date.now() - start) / SECOND_MS).toFixed(1)} s.`)
      : problem(`EICAR was called ${verdict} (${scan_id}). Check "scangate definitions status".`);
  } catch (error) {
    if (error instanceof ScanFailedError)
      return problem(`${scan_id} failed as ${error.reason}. See engine-failures in docs/runbook.md.`);
    if (!signal.aborted) throw error;
    return problem(`${scan_id} has not ended after ${TIMEOUT_SECONDS} s. See queue-age in docs/runbook.md.`);
  }
}

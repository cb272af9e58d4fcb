import { ListObjectsV2Command } from '@aws-sdk/client-s3';
import { listScans } from '../../core/search/list-scans';

/** Rewrites a stored scan, to stand for time that has passed or a worker that has died. */
export async function editScan({ operator }, scanId, change) {
  const scan = await operator.scans.read(scanId);
  return operator.scans.change(scan, (current) => ({ ...current, ...change }));
}

export const makeOverdue = (service, scanId, change = {}) =>
  editScan(service, scanId, { checkAt: Date.now() - 1, ...change });

export async function storedKeys({ operator }) {
  const { Contents = [] } = await operator.clients.s3.send(
    new ListObjectsV2Command({ Bucket: operator.resources.FILES_BUCKET }),
  );
  return Contents.map(({ Key }) => Key);
}

export const isWriteOf = (call, status) =>
  call.action === 'PutItem' && call.pk.startsWith('scan#') && call.record?.status === status;

/** An `intercept` that answers the first `times` matching calls with a fault. */
export function firstCalls(times, matches, fault) {
  let left = times;
  return (call) => (left > 0 && matches(call) && left-- ? fault : undefined);
}

/** The first 200 that the account's list shows. */
export const listedIn = async ({ operator }, accountId) =>
  (await listScans(operator, accountId, { filters: {}, limit: 200 })).scans;

// These checks only read: the bucket is somebody else's.
import { GetBucketVersioningCommand } from '@aws-sdk/client-s3';
import { GuardedBuckets } from '../../core/guard/bucket';
import type { Operator } from '../operator';
import { checkBucketKey } from './bucket-key';
import { checkBucketPolicy } from './bucket-policy';
import { type CheckResult, ok, problem, skipped, warning } from './check-result';

async function checkEventDelivery({ clients, folder }: Operator, Bucket: string): Promise<CheckResult> {
  if (await new GuardedBuckets(clients.s3).sendsEvents(Bucket))
    return ok('The bucket sends its events to EventBridge.');
  if (folder?.read('operator.json')?.hidesEventDelivery)
    return skipped('This emulator does not say whether a bucket sends events. The start turned them on.');
  return problem(
    `Event delivery is off, so new objects are not scanned. Turn on "Amazon EventBridge" in the bucket's properties, keep whatever turned it off from doing so again (docs/runbook.md#bucket-events-off), then run "scangate bucket scan ${Bucket}".`,
  );
}

async function checkVersioning({ clients, resources }: Operator, Bucket: string): Promise<CheckResult> {
  const { Status } = await clients.s3.send(new GetBucketVersioningCommand({ Bucket }));
  if (Status === 'Enabled') return ok('Versioning is on, so a tag never lands on other bytes.');
  const race = `Versioning is ${Status ? 'suspended' : 'off'}, so a narrow race remains: an object that is overwritten just as its scan ends can get the tag of the bytes before it.`;
  return resources.GUARDS.some(({ bucket, blockReads }) => bucket === Bucket && blockReads)
    ? problem(`${race} That would let it past blockReads. Turn versioning on.`)
    : warning(`${race} Turn versioning on to close it.`);
}

const CHECKS = {
  events: checkEventDelivery,
  versioning: checkVersioning,
  policy: checkBucketPolicy,
  encryption: checkBucketKey,
};

function explain(error: Error): CheckResult {
  if (error.name === 'NoSuchBucket') return problem('There is no such bucket.');
  if (error.name === 'PermanentRedirect')
    return problem('The bucket is in another region than the service, which its events do not reach.');
  throw error;
}

/** Each check by its name. */
export function checkGuardedBuckets(operator: Operator): [string, Promise<CheckResult>][] {
  const buckets = new Set(operator.resources.GUARDS.map(({ bucket }) => bucket));
  return [...buckets].flatMap((bucket) =>
    Object.entries(CHECKS).map(([name, check]): [string, Promise<CheckResult>] => [
      `${bucket} ${name}`,
      check(operator, bucket).catch(explain),
    ]),
  );
}

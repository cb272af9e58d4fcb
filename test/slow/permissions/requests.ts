import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../../layers/locations';
import { arnOf } from './roles';

/** Every bucket that a test guarded goes by this name, with one key. block-reads.test.ts judges the prefixes. */
export const GUARDED_BUCKET = 'guarded';

export const DESTINATION_BUCKET = 'promoted';

function runRecorded(folder, ...args) {
  const { status } = spawnSync('npx', ['--no-install', 'jest', ...args], {
    cwd: packageRoot,
    env: { ...process.env, SCANGATE_RECORD_CALLS: folder },
    stdio: 'inherit',
  });
  if (status !== 0) throw new Error(`The tests in ${args[1]} failed, so their calls are not a whole record.`);
}

/** With the names of the embedded emulators, for a call that went to moto. */
function asInTemplate(call) {
  const resource = call.resource?.replace(/\bsg[0-9a-f]{10}-/, '');
  const copied = call.copied && asInTemplate(call.copied);
  if (call.service !== 's3' || resource.startsWith('servicestorage')) return { ...call, resource, copied };
  const bucket = resource === DESTINATION_BUCKET ? resource : GUARDED_BUCKET;
  return { ...call, resource: bucket, key: call.key && 'key', prefix: 'prefix', copied };
}

/** The calls that an earlier run of the tests left in this folder. If there are none, it runs those tests. */
export function recordedCalls(folder) {
  if (!existsSync(folder) || readdirSync(folder).length === 0) {
    mkdirSync(folder, { recursive: true });
    runRecorded(folder, '--roots', 'test/integration');
    runRecorded(folder, '--roots', 'test/slow/guard', '--runInBand');
  }
  return readdirSync(folder)
    .flatMap((name) => readFileSync(join(folder, name), 'utf8').trim().split('\n'))
    .map((line) => asInTemplate(JSON.parse(line)));
}

/** Where IAM's name for an S3 call is not the API's. */
const S3_ACTIONS = {
  HeadObject: 'GetObject',
  CopyObject: 'PutObject',
  CreateMultipartUpload: 'PutObject',
  UploadPart: 'PutObject',
  CompleteMultipartUpload: 'PutObject',
};

function s3Requests({ action, resource, key, versionId, prefix, status, copied }) {
  const bucket = arnOf.bucket(resource);
  const listing = { action: 's3:ListBucket', resource: bucket };
  if (action === 'ListObjectsV2') return [listing];
  if (action === 'ListObjectVersions')
    return [{ action: 's3:ListBucketVersions', resource: bucket, context: { 's3:prefix': prefix } }];
  if (!key) return [{ action: `s3:${action}`, resource: bucket }];
  const name = (S3_ACTIONS[action] ?? action).replace('Object', versionId ? 'ObjectVersion' : 'Object');
  const requests = [{ action: `s3:${name}`, resource: `${bucket}/${key}` }];
  // Only a role that may list the bucket is told 404. Any other gets 403.
  if (status === 404 && /^(Get|Head)Object$/.test(action)) requests.push(listing);
  return copied ? [...requests, ...s3Requests(copied)] : requests;
}

/** All that IAM is asked when a function makes this call. */
export function requestsOfCall(call) {
  const action = `${call.service}:${call.action}`;
  if (call.service === 's3') return s3Requests(call);
  if (call.service === 'sqs') return [{ action, resource: arnOf.queue(call.resource.split('/').at(-1)) }];
  if (call.service === 'lambda') return [{ action, resource: arnOf.function(call.resource) }];
  if (call.service === 'cloudformation') return [{ action, resource: arnOf.stack }];
  if (call.service === 'events')
    return [{ action, resource: arnOf.defaultBus, context: { 'events:source': [call.source] } }];
  if (call.service !== 'dynamodb') return [{ action, resource: '*' }];
  if (call.index) return [{ action, resource: `${arnOf.table(call.resource)}/index/${call.index}` }];
  // A condition on keys holds for a request without any, so a key that went unrecorded would pass unseen.
  if (!call.pk) throw new Error(`No partition key was recorded for ${action} by ${call.functionName}.`);
  return [{ action, resource: arnOf.table(call.resource), leadingKey: call.pk }];
}

/** What Lambda's own pollers and log writer do with a function's role. */
export function requestsOfLambda({ sources, logGroup }) {
  const stream = arnOf.logGroup(logGroup).replace(/\*$/, 'log-stream:stream');
  return [
    ...['CreateLogStream', 'PutLogEvents'].map((action) => ({ action: `logs:${action}`, resource: stream })),
    ...sources.flatMap((resource) =>
      ['ReceiveMessage', 'DeleteMessage', 'GetQueueAttributes'].map((action) => ({
        action: `sqs:${action}`,
        resource,
      })),
    ),
  ];
}

/** One of each group of requests that differ only in ids and hashes, which no policy can name. */
export function distinct(requests) {
  const shapeOf = (request) => JSON.stringify(request).replace(/[0-9A-Z]{26}|[0-9a-f]{64}/g, '');
  return [...new Map(requests.map((request) => [shapeOf(request), request])).values()];
}

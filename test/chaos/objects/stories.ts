// An object's `action` is the tag that it must end with, and `interim` another that may be announced on the way.
import { setTimeout as sleep } from 'node:timers/promises';
import { PutEventsCommand } from '@aws-sdk/client-eventbridge';
import { DeleteObjectCommand, PutObjectCommand, PutObjectTaggingCommand } from '@aws-sdk/client-s3';
import { seen } from '../signals';

export const addressOf = ({ bucket, key, versionId }) => ({ Bucket: bucket, Key: key, VersionId: versionId });

export async function put(run, job, Tagging = undefined) {
  job.releasesBefore = run.releases;
  const request = new PutObjectCommand({ Bucket: job.bucket, Key: job.key, Body: job.bytes, Tagging });
  job.versionId = (await run.s3.send(request)).VersionId;
}

const retag = ({ s3 }, job) =>
  s3.send(
    new PutObjectTaggingCommand({
      ...addressOf(job),
      Tagging: { TagSet: [{ Key: 'owner', Value: 'changed' }] },
    }),
  );

/** The object's first event, if it comes in time. */
async function announced(run, job, options = undefined) {
  return (await seen(run, () => run.events.has(job.etag), options)) ? run.events.get(job.etag)[0] : undefined;
}

async function add(run, job, options = undefined) {
  await put(run, job);
  return announced(run, job, options);
}

const NEEDED = { isNeeded: true };
const aMoment = ({ random }) => sleep(random.below('moment', 400));

async function overridden(run, job) {
  const { verdict, scan_id } = (await add(run, job, NEEDED)) ?? {};
  if (verdict !== 'infected' || !(await run.operator.wasWhollyChecked(scan_id))) return;
  Object.assign(job, job.story === 'override' ? { action: 'allow', interim: 'block' } : { interim: 'allow' });
  await run.operator.override(scan_id, 'A false positive');
  if (job.story === 'override') return;
  await aMoment(run);
  await run.operator.restore(scan_id, 'It was not');
}

async function writtenTwice(run, first, second) {
  await put(run, first);
  await aMoment(run);
  first.isGone = first.story === 'overwritten';
  await add(run, second);
}

const STORIES = {
  override: overridden,
  restore: overridden,
  'second version': writtenTwice,
  overwritten: writtenTwice,
  async deleted(run, job) {
    await put(run, job);
    await aMoment(run);
    job.isGone = true;
    await run.s3.send(new DeleteObjectCommand(addressOf(job)));
    // moto sends no event for it.
    const detail = { bucket: { name: job.bucket }, object: { key: job.key, 'version-id': job.versionId } };
    const Entries = [{ Source: 'aws.s3', DetailType: 'Object Deleted', Detail: JSON.stringify(detail) }];
    await run.bus.send(new PutEventsCommand({ Entries }));
  },
  /** A backfill replaces the scan while a person reviews it, who then turns to the new one. */
  async reviewed(run, job) {
    await put(run, job);
    const held = () => run.events.get(job.etag)?.findLast(({ decision }) => decision === 'review');
    await seen(run, held, NEEDED);
    Object.assign(job, { action: 'allow', interim: 'review' });
    await run.operator.scanAgain(job.bucket, job.key);
    await sleep(run.random.below('moment', 5000));
    while (!(await run.operator.review(held().scan_id, 'allow', 'allower'))) await sleep(1000);
  },
  async forged(run, job) {
    await put(run, job, 'scangate-decision=allow');
    await announced(run, job);
  },
  async retagged(run, job) {
    await add(run, job);
    await retag(run, job);
  },
  async erased(run, job) {
    const { verdict, scan_id } = (await add(run, job, NEEDED)) ?? {};
    // A scan that failed is followed by another.
    if (verdict !== 'clean') return;
    await run.operator.erase(scan_id);
    Object.assign(job, { isErased: true, scanId: scan_id });
  },
};

export async function tellStory(run, { kind, jobs, touched }) {
  if (touched) await retag(run, touched);
  await (STORIES[kind] ?? add)(run, ...jobs);
}

// Guarded buckets and a backfill.

import { join } from 'node:path';
import { EventBridgeClient } from '@aws-sdk/client-eventbridge';
import {
  CreateBucketCommand,
  GetObjectTaggingCommand,
  PutBucketVersioningCommand,
  paginateListObjectsV2,
} from '@aws-sdk/client-s3';
import pMap from 'p-map';
import { ulid } from 'ulid';
import { backfillsOf } from '../../../cli/bucket/guards';
import { createS3Client } from '../../../core/aws/clients';
import { GUARD_ACCOUNT_ID, TAG_KEYS } from '../../../core/contract/guard';
import { newBackfill } from '../../../core/guard/backfill/record';
import { Counter } from '../counter';
import { releaseDefinitions } from '../definitions';
import { tell } from '../load';
import { readAudit } from '../review-checks';
import { startBackends } from './emulators';
import { holdsMessages } from './event-bridge';
import { checkObjects } from './invariants';
import { addressOf, put, tellStory } from './stories';
import { BUCKETS, DESTINATION, OLD_PREFIX, POLICY, planObjects } from './workload';

const FEW_AT_ONCE = { concurrency: 4 };

export const objects = {
  name: 'objects',
  callerShare: 0.3,
  disruptions: [
    ...['kill clamd', 'kill guard', 'outage s3', 'kill backfill', 'kill scanner-objects', 'outage events'],
    ...['disk full', 'new definitions', 'outage dynamodb', 'outage sqs', 'kill service', 'outage replies'],
  ],
  plan: planObjects,
  tell: tellStory,
  check: checkObjects,

  async prepare(run, { present }) {
    const { url, bridge } = await startBackends(join(run.root, 'emulators'), run.onStop);
    const s3 = createS3Client({ region: 'us-east-1', endpoint: url });
    Object.assign(run, {
      s3,
      bridge,
      events: new Map(),
      bus: new EventBridgeClient({ region: 'us-east-1', endpoint: url }),
    });
    for (const Bucket of Object.values(BUCKETS)) await s3.send(new CreateBucketCommand({ Bucket }));
    const VersioningConfiguration = { Status: 'Enabled' };
    await s3.send(new PutBucketVersioningCommand({ Bucket: BUCKETS.versioned, VersioningConfiguration }));
    await pMap(present, (job) => put(run, job), FEW_AT_ONCE);
    const guardedBuckets = Object.values(BUCKETS).map((bucketName) => ({
      bucketName,
      policy: 'guarded',
      promote: bucketName === BUCKETS.versioned ? { bucket: DESTINATION } : undefined,
    }));
    return {
      awsEndpoint: url,
      scanners: 2,
      props: { guardedBuckets, policies: { guarded: POLICY }, keepWarm: false },
    };
  },

  /** Keeps the events that EventBridge has taken, by their object's ETag. */
  observe({ events }, { action, input, status }) {
    if (action !== 'PutEvents' || status !== 200) return;
    for (const detail of input.Entries.map(({ Detail }) => JSON.parse(Detail)))
      events.set(detail.etag, [...(events.get(detail.etag) ?? []), detail]);
  },

  async open(run, scenes) {
    await Promise.all(scenes.map((scene) => tell(run, scene)));
    await releaseDefinitions(run);
    const bucket = BUCKETS.versioned;
    const backfill = newBackfill({ bucket, id: ulid(), prefixes: [OLD_PREFIX], all: false });
    await backfillsOf(await run.service.connect()).change(bucket, undefined, () => backfill);
  },

  /** Neither a backfill nor an event that is still in its queue has a due time. */
  async isBusy({ bridge }, operator) {
    return (
      (await bridge.holdsMessages()) ||
      (await holdsMessages(operator.clients.sqs, operator.resources.GUARD_QUEUE_URL)) ||
      (await Promise.all(Object.values(BUCKETS).map((name) => backfillsOf(operator).read(name)))).some(
        (each) => each?.status === 'running',
      )
    );
  },

  async gather({ s3, events }, jobs, operator) {
    async function readTags(job) {
      const { TagSet } = await s3.send(new GetObjectTaggingCommand(addressOf(job)));
      job.tags = Object.fromEntries(TagSet.map(({ Key, Value }) => [Key, Value]));
    }
    await pMap(jobs, (job) => job.isGone || readTags(job), FEW_AT_ONCE);
    const promoted = new Map();
    for await (const { Contents = [] } of paginateListObjectsV2({ client: s3 }, { Bucket: DESTINATION }))
      for (const { Key, ETag } of Contents) promoted.set(Key, ETag.replaceAll('"', ''));
    const audit = await readAudit(operator, [GUARD_ACCOUNT_ID]);
    return { events, promoted, audit, backfill: await backfillsOf(operator).read(BUCKETS.versioned) };
  },

  summarise({ jobs, backfill, events }, { scans }) {
    const kept = jobs.filter(({ isGone }) => !isGone);
    return {
      Objects: `${jobs.length}, with ${scans.length} scans; deleted or overwritten: ${jobs.length - kept.length}`,
      Tags: Counter.of(kept.map(({ tags }) => tags[TAG_KEYS.decision] ?? 'none')),
      Events: [...events.values()].flat().length,
      Backfill: `${backfill.status}: ${new Counter(Object.entries(backfill.counts))}`,
    };
  },
};

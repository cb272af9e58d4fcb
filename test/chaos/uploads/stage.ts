// The API's scans, on the embedded emulators.

import pMap from 'p-map';
import sharp from 'sharp';
import { createAccount } from '../../../core/accounts/manage-accounts';
import { createKey } from '../../../core/accounts/manage-keys';
import { decisionOf } from '../../../core/policy/decision';
import { isErased } from '../../../core/scans/record';
import { startContentServices } from '../../../tools/aws-stub/content-services';
import { callerOf } from '../../support/caller';
import { startWebServer } from '../../support/web-server';
import { Counter } from '../counter';
import { releaseDefinitions } from '../definitions';
import { tell } from '../load';
import { readAudit } from '../review-checks';
import { groupBy } from '../stored-state';
import { hasSeenEnd, poll } from './callers';
import { checkUploads } from './invariants';
import { SOLO_STORIES, tellStory } from './stories';
import { PLANS, planUploads, WIDTHS } from './workload';

async function moderate(image) {
  const { width } = await sharp(image).metadata();
  if (width === WIDTHS.failing) throw new Error('Rekognition is down for this picture');
  return width === WIDTHS.flagged ? { 'Blood & Gore': 95 } : {};
}

async function openAccounts(service) {
  const operator = await service.connect();
  const accounts = {};
  for (const plan of PLANS) {
    const { account } = await createAccount(operator, { name: plan, plan });
    const { apiKey } = await createKey(operator, account.id, {
      name: 'chaos',
      scopes: ['scan', 'erase', 'review'],
    });
    accounts[plan] = { ...callerOf(service.baseUrl, apiKey), account };
  }
  return accounts;
}

const hasRepeat = ({ deliveries = [], refusals }) =>
  deliveries.length > refusals + groupBy(deliveries, ({ headers }) => headers['webhook-id']).size;

export const uploads = {
  name: 'uploads',
  callerShare: 1,
  /** The kills come first, while the opening scenes' processes are sure to be there. */
  disruptions: [
    ...['kill clamd', 'kill parser', 'kill api', 'outage dynamodb', 'kill scanner-direct', 'outage s3'],
    ...[
      'kill webhook',
      'kill intake',
      'kill scanner-bulk',
      'outage content',
      'kill fetcher',
      'disk full',
      'new definitions',
    ],
    ...['kill scanner-rescan', 'kill sweeper', 'outage sqs', 'kill service', 'disk nearly full'],
    ...['outage replies', 'kill everything'],
  ],
  plan: planUploads,
  tell: tellStory,
  check: checkUploads,

  async prepare(run) {
    const [web, content] = await Promise.all([startWebServer(), startContentServices()]);
    run.onStop(web.stop);
    run.onStop(content.stop);
    run.proxy.contentUpstream = content.url;
    content.answers.moderation = moderate;
    Object.assign(run, { web, ended: new Set() });
    return { props: { imageEngine: 'aws', textEngine: 'aws' } };
  },

  observe(run, call) {
    if (call.status === 200 && call.record?.result) run.ended.add(call.record.id);
  },

  async open(run, scenes) {
    run.accounts = await openAccounts(run.service);
    const isSolo = ({ kind }) => SOLO_STORIES.includes(kind);
    for (const scene of scenes.filter(isSolo)) await tell(run, scene);
    await Promise.all(scenes.map((scene) => isSolo(scene) || tell(run, scene)));
    await releaseDefinitions(run);
  },

  async gather(run, jobs, operator) {
    const mayHaveChanged = (job) => job.release || job.isOverridden || job.isErased || !hasSeenEnd(job);
    const patient = { ...run, deadline: AbortSignal.timeout(900_000) };
    await pMap(
      jobs.filter((job) => job.scanId && mayHaveChanged(job)),
      (job) => poll(patient, Object.assign(job, { wasPolledAtEnd: true })),
      { concurrency: 8 },
    );
    const accounts = {};
    for (const [plan, { account, usage }] of Object.entries(run.accounts))
      accounts[plan] = { ...account, scansUsed: (await usage()).scans_used };
    return {
      accounts,
      audit: await readAudit(
        operator,
        Object.values(accounts).map(({ id }) => id),
      ),
    };
  },

  summarise({ jobs, faults }, { scans }) {
    const accepted = jobs.filter(({ scanId }) => scanId);
    return {
      'Scans accepted': `${accepted.length} of ${jobs.length}; refused with 429: ${jobs.filter(({ status }) => status === 429).length}`,
      Modes: Counter.of(accepted.map(({ mode }) => mode)),
      Decisions: Counter.of(
        scans.flatMap((scan) => (isErased(scan) ? [] : (decisionOf(scan)?.action ?? 'no policy'))),
      ),
      'Scans with a webhook': `${accepted.filter(({ hasWebhook }) => hasWebhook).length}; one arrived twice for ${jobs.filter(hasRepeat).length}`,
      'Responses to callers': new Counter(faults.responses),
    };
  },
};

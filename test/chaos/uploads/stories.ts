// A job's `verdict` is the one that it must end with, and `interim` another that it may show on the way.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDownload } from '../call-faults';
import { privateWord } from '../erasure-checks';
import { erase, eraseSubject, follow, request, submit } from './callers';

const NEEDED = { isNeeded: true };

async function scan(run, job, options = undefined) {
  await submit(run, job);
  return follow(run, job, options);
}

const amend = (jobs, change) => jobs.map((job) => Object.assign(job, change));

/** One upload of the bytes races the override, and one comes after it. The same goes for its undoing. */
async function overridden(run, first, racing, later, last = undefined) {
  const jobs = [first, racing, later, ...(last ? [last] : [])];
  if ((await scan(run, first, NEEDED)) !== 'infected' || !(await run.operator.wasWhollyChecked(first.scanId)))
    return Promise.all(jobs.slice(1).map((job) => scan(run, job)));
  const reason = privateWord(first.number);
  amend(jobs, { isOverridden: true });
  if (last) amend([first, racing, later], { interim: 'clean' });
  else amend([first, racing], { verdict: 'clean', interim: 'infected' });
  await Promise.all([submit(run, racing), run.operator.override(first.scanId, reason)]);
  first.wasOverridden = true;
  if (!last) return scan(run, Object.assign(later, { verdict: 'clean' }));
  await Promise.all([submit(run, later), run.operator.restore(first.scanId, reason)]);
  return scan(run, last);
}

async function review(run, job, action) {
  job.reviews ??= [];
  job.reviews.push({ action, stands: await run.operator.review(job.scanId, action, `${action}er`) });
}

const STORIES = {
  async 'two reviews'(run, job) {
    if ((await scan(run, job)) === 'clean')
      await Promise.all([review(run, job, 'allow'), review(run, job, 'block')]);
  },
  /** Its rescan comes before the review, or after it. */
  async 'reviewed late'(run, job) {
    if ((await scan(run, job)) !== 'clean') return;
    await sleep(run.random.below('review', 2000));
    await review(run, job, 'allow');
  },
  async 'erased in review'(run, job) {
    const steps = await submit(run, job);
    if ((await follow(run, job)) !== 'clean') return erase(run, job, steps);
    const preview = run.accounts[job.plan].request(`/v1/scan/${job.scanId}/preview`).catch(() => {});
    await Promise.all([
      preview,
      review(run, job, 'allow'),
      sleep(run.random.below('erasure', 300)).then(() => erase(run, job, steps)),
    ]);
  },
  override: overridden,
  restore: overridden,

  async 'erased at once'(run, job) {
    const steps = await submit(run, job);
    await sleep(run.random.below('erasure', 300));
    await erase(run, job, steps);
  },
  async 'erased after its end'(run, job) {
    const steps = await submit(run, job);
    await follow(run, job);
    await erase(run, job, steps);
  },
  async 'erased before its upload'(run, job) {
    const steps = await request(run, job);
    await erase(run, job, steps);
    await steps.upload();
  },
  /** The second scan shares the first one's kept file, and must still get its rescan. */
  async 'erased twin'(run, first, second) {
    const steps = await submit(run, first);
    await follow(run, first);
    await Promise.all([
      scan(run, second),
      sleep(run.random.below('erasure', 300)).then(() => erase(run, first, steps)),
    ]);
  },
  /** Of the subject's scans, one has ended, one is under way and one awaits its upload. The last comes too late. */
  async 'erased subject'(run, ended, underWay, awaited, later) {
    amend([ended, underWay, awaited, later], { subject: privateWord(later.number) });
    const [{ upload }] = await Promise.all([request(run, awaited), scan(run, ended)]);
    await submit(run, underWay);
    await eraseSubject(run, [ended, underWay, awaited]);
    await upload();
    await scan(run, later);
  },

  // These four need the service to themselves.
  'cut download': (run, job) => run.calls.script('cut off', isDownload, () => scan(run, job)),
  'lost reply': (run, job) =>
    run.calls.script(
      'failed after the write',
      ({ action, pk }) => action === 'UpdateItem' && pk.startsWith('usage#'),
      () => scan(run, job),
    ),
  'lost message': (run, job) =>
    run.calls.script(
      'lost',
      ({ action, functionName }) => action === 'SendMessage' && functionName === 'api',
      () => submit(run, job),
    ),
  async 'full disk'(run, job) {
    const { whileFull } = run.service.disk;
    if (!whileFull) await scan(run, job);
    else if (!(await whileFull({ nearly: true }, () => scan(run, job))))
      throw new Error('The disk could not be shrunk');
  },
};

export const SOLO_STORIES = ['cut download', 'lost reply', 'lost message', 'full disk'];

export const tellStory = async (run, { kind, jobs }) => (STORIES[kind] ?? scan)(run, ...jobs);

// One job's requests. What its caller and its webhook receiver see is kept on the job.
import { setTimeout as sleep } from 'node:timers/promises';
import { privateWord } from '../erasure-checks';
import { seen } from '../signals';
import { POLICIES, wantsOutputs } from './workload';

const RETRY_MS = 1500;

/** Repeats a request, as a careful client would, until it has an answer that is not "try again". */
async function withRetries(run, send) {
  for (;;) {
    run.deadline.throwIfAborted();
    const response = await send().catch(() => undefined);
    run.faults.responses.add(response?.status ?? 'no answer');
    // A 502 that names its scan is that scan's result.
    const isFinal =
      response && (response.headers.has('x-scan-id') || (response.status < 500 && response.status !== 409));
    if (isFinal) return response;
    await sleep(RETRY_MS);
  }
}

function requestOf({ web, accounts }, job, webhookUrl) {
  const api = accounts[job.plan];
  const given = {
    filename: privateWord(job.number),
    metadata: { note: privateWord(job.number) },
    webhook_url: webhookUrl,
    subject: job.subject,
    policy: POLICIES[job.policy],
    outputs: wantsOutputs(job) ? ['safe_copy', 'text'] : undefined,
    scan_types: job.isMalwareOnly ? ['virus'] : undefined,
  };
  const fields = Object.fromEntries(Object.entries(given).filter(([, value]) => value));
  const waits = job.mode === 'url' ? job.waitsForUrl : job.mode !== 'async';
  const options = {
    path: waits ? '/v1/scan' : '/v1/scan/async',
    headers: { 'idempotency-key': `job-${job.number}` },
  };
  if (job.mode === 'url')
    fields.url = web.serve((_request, response) =>
      response.writeHead(job.isMissing ? 404 : 200).end(job.bytes),
    );
  return ['url', 'presigned'].includes(job.mode)
    ? () => api.postJson(fields, options)
    : () => api.postFile(job.bytes, fields, options);
}

/** Returns the steps that may follow: a presigned job's `upload`, and a `repeat` of the request. */
export async function request(run, job) {
  const receiver =
    job.hasWebhook &&
    run.web.receiver((attempt, response) => {
      if (attempt > job.refusals) return 200;
      return attempt === 1 ? 500 : void response.destroy();
    });
  Object.assign(job, { deliveries: receiver ? receiver.deliveries : [], releasesBefore: run.releases });
  const send = requestOf(run, job, receiver?.url);
  const { status, headers, body } = await withRetries(run, send);
  Object.assign(job, { status, scanId: headers.get('x-scan-id') ?? undefined, seen: [body] });
  const put = async () => {
    const response = await fetch(body.upload_url, { method: 'PUT', body: job.bytes });
    await response.arrayBuffer();
    return response;
  };
  return { upload: () => body.upload_url && withRetries(run, put), repeat: () => withRetries(run, send) };
}

export async function submit(run, job) {
  const steps = await request(run, job);
  await steps.upload();
  return steps;
}

const ask = (run, job, path, method = 'GET') =>
  withRetries(run, () => run.accounts[job.plan].request(path, { method }));

export async function poll(run, job) {
  const { status, body } = await ask(run, job, `/v1/scan/${job.scanId}`);
  job.seen.push(body);
  job.polledStatus = status;
}

export const hasSeenEnd = (job) => ['complete', 'failed'].includes(job.seen.at(-1).status);

/** The job's verdict, if it has one in time. */
export async function follow(run, job, options = undefined) {
  if (job.scanId && !hasSeenEnd(job) && (await seen(run, () => run.ended.has(job.scanId), options)))
    await poll(run, job);
  return job.seen.at(-1).verdict;
}

/** Erases the job's scan by its id, and then tries to bring it back. */
export async function erase(run, job, { repeat }) {
  await ask(run, job, `/v1/scan/${job.scanId}`, 'DELETE');
  Object.assign(job, { isErased: true, deliveriesAtErasure: job.deliveries.length });
  await poll(run, job);
  job.answersAfterErasure = [job.polledStatus, (await repeat()).status];
}

export async function eraseSubject(run, jobs) {
  const { status } = await ask(run, jobs[0], `/v1/scans?subject=${jobs[0].subject}`, 'DELETE');
  if (status !== 202) throw new Error(`Erasing a subject was answered with ${status}`);
  for (const job of jobs) job.isErased = true;
}

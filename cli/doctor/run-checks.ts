import { GetQueueAttributesCommand } from '@aws-sdk/client-sqs';
import { readStatus } from '../definitions/actions';
import type { Operator } from '../operator';
import { type CheckResult, ok, problem, warning } from './check-result';
import { checkConcurrency } from './concurrency';
import { checkComprehend, checkRekognition } from './content-services';
import { checkGuardedBuckets } from './guarded-buckets';
import { checkRoundTrip, enableTestAccount } from './round-trips';
import { checkTextModel } from './text-model';

async function checkDefinitions(operator: Operator): Promise<CheckResult> {
  const status = await readStatus(operator);
  const lastUpdate = status.last_update_problem
    ? ` The last update failed: ${status.last_update_problem}`
    : '';
  if (status.problem) return problem(status.problem + lastUpdate);
  const summary = `In use: ${status.kind}, ${status.age_hours} hours old.${lastUpdate}`;
  if (status.kind !== 'official')
    return warning(
      `${summary} Without ClamAV's own definitions, most malware is called clean: run "scangate definitions update".`,
    );
  return lastUpdate ? warning(summary) : ok(summary);
}

async function checkDeadLetters({ clients, resources }: Operator): Promise<CheckResult> {
  const QueueUrl = resources.DEAD_LETTER_QUEUE_URL;
  const { Attributes } = await clients.sqs.send(
    new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['ApproximateNumberOfMessages'] }),
  );
  const count = Number(Attributes?.ApproximateNumberOfMessages);
  return count === 0
    ? ok('There are none.')
    : problem(
        `${count} in ${QueueUrl}. Find their cause, then purge the queue: see dead-letters in docs/runbook.md.`,
      );
}

/** A check that cannot be made is a problem too, and does not stop the others. */
async function run(check: string, work: Promise<CheckResult>): Promise<{ check: string } & CheckResult> {
  const result = await work.catch(({ name, message }: Error) =>
    problem(
      /AccessDenied/.test(name)
        ? `Your AWS credentials may not make this check: ${message}`
        : `The check broke off: ${message || name}`,
    ),
  );
  return { check, ...result };
}

export async function runChecks(operator: Operator) {
  const testAccount = enableTestAccount(operator);
  const roundTrip = async (kind: 'direct' | 'presigned') => checkRoundTrip((await testAccount).client, kind);
  const results = await Promise.all([
    run('definitions', checkDefinitions(operator)),
    run('concurrency', checkConcurrency(operator)),
    run('rekognition', checkRekognition(operator)),
    run('comprehend', checkComprehend(operator)),
    run('text model', checkTextModel(operator)),
    run('dead letters', checkDeadLetters(operator)),
    run('direct upload', roundTrip('direct')),
    run('presigned upload', roundTrip('presigned')),
    ...checkGuardedBuckets(operator).map(([check, work]) => run(check, work)),
  ]);
  await testAccount.then(
    ({ disable }) => disable(),
    () => {},
  );
  return results;
}

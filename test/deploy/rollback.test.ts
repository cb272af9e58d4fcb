import { join } from 'node:path';
import { DescribeStackEventsCommand, SignalResourceCommand } from '@aws-sdk/client-cloudformation';
import { waitFor } from '../support/wait-for';
import { cloudFormation, invoke, statusOf, useDeployment } from './deployment';

const deployment = useDeployment({ app: join(__dirname, 'apps/unfinished-deploy.cjs') });
const { stackName, signaturesDir } = deployment;

/** By the events, since MiniStack lists a stack's resources only once its deploy has ended. */
async function hasReachedRest() {
  if (!(await statusOf(stackName))) return false;
  const { StackEvents } = await cloudFormation.send(new DescribeStackEventsCommand({ StackName: stackName }));
  return StackEvents.some(({ LogicalResourceId }) => LogicalResourceId === 'Rest');
}

test('the updaters publish nothing during a first deploy, so its rollback leaves nothing behind', async () => {
  await deployment.bootstrap();
  const deploying = deployment.deploy({ signaturesDir });
  await Promise.race([deploying, waitFor(hasReachedRest, 300_000)]);
  expect(await deployment.storage()).toHaveLength(4);

  // As their schedules do when they are created.
  for (const name of ['definitions', 'model'])
    expect(await invoke((await deployment.functionOf(name)).FunctionName, {})).toMatchObject({
      isDeferred: true,
      problem: 'The stack is being deployed.',
    });

  const failure = { LogicalResourceId: 'Rest', UniqueId: 'test', Status: 'FAILURE' };
  await cloudFormation.send(new SignalResourceCommand({ StackName: stackName, ...failure }));
  await expect(deploying).rejects.toThrow('Rest');
  expect(await statusOf(stackName)).toBe('ROLLBACK_COMPLETE');
  expect(await deployment.storage()).toEqual([]);
});

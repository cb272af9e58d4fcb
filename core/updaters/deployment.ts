import { CloudFormationClient, DescribeStacksCommand } from '@aws-sdk/client-cloudformation';
import { withTimeouts } from '../aws/clients';
import { logger } from '../aws/telemetry';
import { SECOND_MS } from '../time';

/**
 * Whether CloudFormation is at work on the stack. Schedules fire in the middle of the deploy that creates them,
 * and its rollback could not delete a bucket that they had filled. The local run has no stack.
 */
export async function isDeploying(stackId: string | undefined): Promise<boolean> {
  if (!stackId) return false;
  try {
    const client = new CloudFormationClient(withTimeouts(10 * SECOND_MS));
    const { Stacks } = await client.send(new DescribeStacksCommand({ StackName: stackId }));
    return Stacks?.[0]?.StackStatus?.endsWith('_IN_PROGRESS') === true;
  } catch (error) {
    // Going without definitions for good would be worse than a bucket that is left behind.
    logger.warn("The stack's status could not be read", { error });
    return false;
  }
}

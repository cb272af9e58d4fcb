import { Stack } from 'aws-cdk-lib';
import { Rule, RuleTargetInput } from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import type { Construct } from 'constructs';
import { KEY_PREFIXES } from '../core/wiring/table-layout';
import type { ServiceFunction } from './service-function';
import type { SharedResources } from './shared-resources';

/** A nested stack is complete before its deploy is. */
function rootStackOf(scope: Construct): Stack {
  const stack = Stack.of(scope);
  return stack.nestedStackParent ? rootStackOf(stack.nestedStackParent) : stack;
}

export const updaterVariables = (scope: Construct, { storage }: SharedResources) => ({
  DEFINITIONS_BUCKET: storage.definitionsBucket.bucketName,
  SCANS_TABLE: storage.scansTable.tableName,
  STACK_ID: rootStackOf(scope).stackId,
});

/** Gives a function that fills the definitions bucket its lease, and its run after each deploy. */
export function wireUpdater(
  updater: ServiceFunction,
  name: 'definitions' | 'model',
  { storage }: SharedResources,
): void {
  const { stackId } = rootStackOf(updater);
  updater.allowItems(storage.scansTable, ['GetItem', 'PutItem'], [KEY_PREFIXES.lease + name]);
  updater.allow(['cloudformation:DescribeStacks'], [stackId]);
  // CloudFormation announces that a deploy has ended, so nothing that this run meets can fail the deploy.
  new Rule(updater, 'AfterDeploy', {
    eventPattern: {
      source: ['aws.cloudformation'],
      detailType: ['CloudFormation Stack Status Change'],
      detail: { 'stack-id': [stackId], 'status-details': { status: ['CREATE_COMPLETE', 'UPDATE_COMPLETE'] } },
    },
    targets: [new LambdaFunction(updater.lambda, { event: RuleTargetInput.fromObject({}) })],
  });
}

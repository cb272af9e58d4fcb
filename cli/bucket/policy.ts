import { blockReadsStatements } from '../../core/guard/bucket-policy';
import type { Operator } from '../operator';
import { printable } from '../terminal';
import { guardsOf } from './guards';

export function printPolicy(operator: Operator, name: string): void {
  const { OBJECT_SCANNER_ROLE: scannerRole = '', TAGGER_ROLE: taggerRole = '' } = operator.resources;
  const partition = /^arn:([^:]+):/.exec(taggerRole)?.[1] ?? 'aws';
  const Statement = guardsOf(operator, name).flatMap((guard) =>
    blockReadsStatements({
      ...guard,
      bucketArn: `arn:${partition}:s3:::${guard.bucket}`,
      scannerRole,
      taggerRole,
    }),
  );
  console.log(
    JSON.stringify({ Version: '2012-10-17', Statement }, null, 2).split('\n').map(printable).join('\n'),
  );
  console.error(
    'Add these statements to those that the bucket has: putting a policy replaces it. First turn versioning on and run "scangate bucket scan", as every version without an allow tag becomes unreadable.',
  );
}

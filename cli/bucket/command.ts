import type { Command } from 'commander';
import { onlyOnce } from '../only-once';
import { connect, type OperatorOptions, operatorCommand, withExample } from '../operator-command';
import type { BucketScanOptions } from './scan';

export function addBucketCommands(program: Command): void {
  const example = 'scangate bucket scan my-uploads --stack Scangate';
  const bucket = withExample(program.command('bucket').description('Work with guarded buckets'), example);

  operatorCommand(
    bucket,
    'scan <bucket>',
    'Scan the versions that are there already, in the service',
    example,
  )
    .option('--prefix <prefix>', 'only keys that start with this', onlyOnce)
    .option('--all', 'also the versions that have a result')
    .option('--yes', 'do not ask before reading storage classes that charge for it')
    .action(async (name: string, options: BucketScanOptions) =>
      (await import('./scan')).scanBucket(await connect(options), name, options),
    );

  operatorCommand(
    bucket,
    'stop <bucket>',
    'Stop a running "bucket scan"',
    'scangate bucket stop my-uploads',
  ).action(async (name: string, options: OperatorOptions) =>
    (await import('./scan')).stopBackfill(await connect(options), name, options),
  );

  operatorCommand(
    bucket,
    'status <bucket>',
    'Show how a bucket is guarded, what is waiting, and its latest "bucket scan"',
    'scangate bucket status my-uploads',
  ).action(async (name: string, options: OperatorOptions) =>
    (await import('./status')).printStatus(await connect(options), name, options),
  );

  operatorCommand(
    bucket,
    'policy <bucket>',
    "Print the statements that block reads, to paste into an imported bucket's policy",
    'scangate bucket policy my-uploads --stack Scangate',
  ).action(async (name: string, options: OperatorOptions) =>
    (await import('./policy')).printPolicy(await connect(options), name),
  );
}

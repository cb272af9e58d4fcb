import type { Command } from 'commander';
import { connect, type OperatorOptions, operatorCommand, withExample } from '../operator-command';
import { printRecord } from '../terminal';

const actions = () => import('./actions');

/** A script can tell from the exit code that something needs attention. */
function report(record: { problem: string | null }, options: OperatorOptions): void {
  printRecord(record, options);
  if (record.problem) process.exitCode = 1;
}

export function addDefinitionsCommands(program: Command): void {
  const definitions = withExample(
    program.command('definitions').description('Look at and update the malware definitions'),
    'scangate definitions status --stack Scangate',
  );

  operatorCommand(
    definitions,
    'status',
    'Show the definitions in use, and how the last update went',
    'scangate definitions status --stack Scangate --json',
  ).action(async (options: OperatorOptions) =>
    report(await (await actions()).readStatus(await connect(options)), options),
  );

  operatorCommand(
    definitions,
    'update',
    'Ask the mirror for new definitions now, and wait for the result',
    'scangate definitions update --stack Scangate',
  ).action(async (options: OperatorOptions) =>
    report(await (await actions()).runUpdater(await connect(options), {}), options),
  );

  operatorCommand(
    definitions,
    'import <dir>',
    "Check and publish a folder's files: main.cvd and daily.cvd where the mirror is blocked, and your own " +
      "signatures, which replace the last import's",
    'scangate definitions import /var/lib/clamav --stack Scangate',
  ).action(async (dir: string, options: OperatorOptions) =>
    report(await (await actions()).importFolder(await connect(options), dir), options),
  );
}

import { type Command, InvalidArgumentError, Option } from 'commander';
import { ACTIONS } from '../../core/contract/conditions';
import { FINDING_KINDS, SCAN_STATUSES, VERDICTS, WEBHOOK_STATUSES } from '../../core/contract/vocabulary';
import { onlyOnce } from '../only-once';
import { withExample } from '../operator-command';
import type { ListFlags } from './list';
import type { RecordsFlags } from './records';
import { recordsCommand } from './records-command';

const FILTERS = {
  '--verdict <verdict>': VERDICTS.join(', '),
  '--finding <kind>': `${FINDING_KINDS.join(', ')}; whatever the verdict`,
  '--decision <action>': ACTIONS.join(', '),
  '--webhook <status>': WEBHOOK_STATUSES.join(', '),
  '--status <status>': SCAN_STATUSES.join(', '),
  '--subject <subject>': 'the whole subject, exactly',
  '--file-hash <sha256>': 'scans of these bytes',
  '--filename <text>': 'a part of the name, in any letter case',
  '--since <time>': 'created at or after this date (UTC) or time',
  '--until <time>': 'created before this date (UTC) or time',
};

function parseLimit(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a number from 1 up.');
  return Number(text);
}

export function addScansCommands(program: Command): void {
  const listExample = 'scangate scans list --finding malware --since 2026-03-01 --csv';
  const scans = withExample(program.command('scans').description('Find and erase stored scans'), listExample);

  const list = recordsCommand(scans, 'list', 'List scans, newest first', listExample);
  for (const [flags, description] of Object.entries(FILTERS)) list.option(flags, description, onlyOnce);
  list
    .option(
      '--limit <number>',
      'list at most this many (default: 50 in a table, all as JSON or CSV)',
      parseLimit,
    )
    .addOption(new Option('--csv', 'print CSV, for a spreadsheet').conflicts('json'))
    .action(async (flags: ListFlags) => (await import('./list')).printScans(flags));

  recordsCommand(
    scans,
    'erase [scan-id...]',
    'Erase scans for good, by their ids or by their subject',
    'scangate scans erase --subject user-4711',
  )
    .option('--subject <subject>', 'erase every scan of this subject', onlyOnce)
    .action(async (scanIds: string[], flags: RecordsFlags & { subject?: string }, command: Command) => {
      if (scanIds.length > 0 === (flags.subject !== undefined))
        command.error('error: give either scan ids or --subject');
      await (await import('./erase')).eraseScans(scanIds, flags);
    });
}

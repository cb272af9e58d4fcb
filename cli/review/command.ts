import type { Command } from 'commander';
import { withExample } from '../operator-command';
import type { RecordsFlags } from '../scans/records';
import { recordsCommand } from '../scans/records-command';
import { printRecord } from '../terminal';

const COMMANDS = {
  allow: 'Allow a scan, for the reasons that it has now',
  block: 'Block a scan',
  undo: "Take a scan's review back",
} as const;

export function addReviewCommands(program: Command): void {
  const review = withExample(
    program
      .command('review')
      .description('Decide a held file; "scans list --decision review" shows the queue'),
    'scangate review allow scn_01J… --note "Checked with the sender"',
  );
  for (const action of ['allow', 'block', 'undo'] as const) {
    const command = recordsCommand(
      review,
      `${action} <scan-id>`,
      COMMANDS[action],
      `scangate review ${action} scn_01J…`,
    );
    command.option(
      '--note <text>',
      action === 'undo' ? 'not stored for an undo' : "why; shown in the scan's history",
    );
    command.action(async (scanId: string, flags: RecordsFlags & { note?: string }) => {
      const records = await (await import('../scans/records')).connectToRecords(flags);
      const decision = await records.review(
        scanId,
        action === 'undo' ? undefined : { action, note: flags.note },
      );
      printRecord({ scan_id: scanId, decision: decision?.action, by: decision?.review?.by ?? null }, flags);
    });
  }
}

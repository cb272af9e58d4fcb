import { printable, printJson, printRecord } from '../terminal';
import { connectToRecords, type RecordsFlags } from './records';

/** One id that is not found does not keep the others from being erased. */
export async function eraseScans(
  scanIds: string[],
  flags: RecordsFlags & { subject?: string },
): Promise<void> {
  const records = await connectToRecords(flags);
  if (flags.subject !== undefined) return printRecord(await records.eraseSubject(flags.subject), flags);
  for (const scanId of new Set(scanIds)) {
    try {
      await records.erase(scanId);
      if (flags.json) printJson({ scan_id: scanId, status: 'erased' });
      else console.log(`${scanId}  erased`);
    } catch (error) {
      if ((error as { status?: number }).status !== 404) throw error;
      console.error(printable(`${scanId}: ${(error as Error).message}`));
      process.exitCode = 1;
    }
  }
}

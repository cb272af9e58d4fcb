import type { ListOptions } from '../../client/scan-list';
import { LIMITS } from '../../core/contract/limits';
import type { ListedScan } from '../../core/contract/scan-list';
import { sourceAddress } from '../../core/contract/scan-summary';
import { printable, printTable } from '../terminal';
import { csvLine } from './csv';
import { connectToRecords, type RecordsFlags } from './records';

export type ListFlags = RecordsFlags & Omit<ListOptions, 'cursor' | 'signal'> & { csv?: boolean };

const CSV_COLUMNS = [
  ...['scan_id', 'created_at', 'status', 'verdict', 'decision', 'filename', 'subject', 'file_hash'],
  ...['webhook_status', 'revised', 'overridden', 'finding_kinds', 'reason', 'checked', 'has_gaps'],
  ...['source', 'type', 'media_type', 'size_bytes'],
] as (keyof ListedScan)[];

function csvRow(scan: ListedScan): string {
  const flat = {
    ...scan,
    decision: scan.decision?.action,
    source: sourceAddress(scan.source) ?? scan.source?.kind,
    finding_kinds: scan.finding_kinds.join(' '),
    checked: scan.checked.join(' '),
  };
  return csvLine(CSV_COLUMNS.map((column) => flat[column]));
}

function tableRow(scan: ListedScan) {
  const notes = [
    scan.reason,
    ...scan.finding_kinds,
    scan.overridden ? 'overridden' : scan.revised && 'revised',
    !scan.reason && scan.has_gaps && 'gaps',
    scan.verdict === 'clean' && scan.checked.length === 0 && 'nothing checked',
    scan.webhook_status === 'failed' && 'webhook failed',
  ];
  return {
    scan_id: scan.scan_id,
    created_at: scan.created_at,
    outcome: scan.verdict ?? scan.status,
    decision: scan.decision?.action,
    notes: notes.filter(Boolean).join(', ') || null,
    subject: scan.subject,
    filename: scan.filename,
  };
}

async function* upTo<T>(items: AsyncIterable<T>, count: number): AsyncGenerator<T> {
  let left = count;
  for await (const item of items) {
    yield item;
    if (--left === 0) return;
  }
}

/** JSON and CSV are printed as they arrive, so that a list of any length takes little memory. */
export async function printScans(flags: ListFlags): Promise<void> {
  const { json, csv, stack, region, dataDir, account, url, key, limit: given, ...filters } = flags;
  // As in `scans list --csv | head`: nobody wants the rest.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));
  const isTable = !json && !csv;
  const limit = given ?? (isTable ? LIMITS.scansPerPageByDefault : Number.POSITIVE_INFINITY);
  // A table reads one more, to tell whether it is cut short.
  const wanted = limit + Number(isTable);
  const records = await connectToRecords(flags);
  const scans = upTo(records.list({ ...filters, limit: Math.min(wanted, LIMITS.scansPerPage) }), wanted);
  // The first page is read before anything is printed, so that a refusal leaves no half of a file.
  let next = await scans.next();

  if (csv) {
    console.log(csvLine(CSV_COLUMNS));
    for (; !next.done; next = await scans.next()) console.log(csvRow(next.value));
  } else if (json) {
    process.stdout.write('[');
    for (let comma = ''; !next.done; next = await scans.next(), comma = ',')
      process.stdout.write(comma + printable(JSON.stringify(next.value)));
    console.log(']');
  } else {
    const rows = [];
    for (; !next.done; next = await scans.next()) rows.push(tableRow(next.value));
    printTable(rows.slice(0, limit), {}, 'No scan matches.');
    if (rows.length > limit)
      console.error(`These are the newest ${limit}. For more, pass --limit, --json or --csv.`);
  }
}

import { join } from 'node:path';
import type { DynamoDBDocumentClient } from '@aws-sdk/lib-dynamodb';
import { connectOperator } from '../../cli/operator';
import { KB } from '../../core/contract/limits';
import { answerScanQuery } from '../../core/http/operations/list-scans';
import { KINDS_OF } from '../../core/report/gaps';
import { newCacheEntry } from '../../core/results/cache-entry';
import { overrideVerdict } from '../../core/results/override-verdict';
import type { OverrideServices } from '../../core/results/rescan-for-override';
import { reviseScans } from '../../core/results/revise-verdicts';
import { createScanServices } from '../../core/services';
import { queueEvent, recordAttempt } from '../../core/webhooks/events';
import type { LocalService } from '../../local/local-service';
import { type EndedScan, fillWithCopies, storeCopy } from './copy-scans';
import { printTable } from './report';
import { type Rig, scanDirect, startService } from './rig';

const SIZES = [1000, 100_000];
const EACH_KIND = 5;

/** Stores the few, which are the oldest: five of each kind. Returns the queries that find them. */
async function storeTheFew(services: OverrideServices, original: EndedScan): Promise<string[]> {
  const { virus, nsfw, text } = original.result.analyses;
  if (virus.status !== 'done') throw new Error('The original was not scanned');
  const detection = { ...virus, findings: [{ kind: 'malware' as const, name: 'Bench', path: [], count: 1 }] };
  const withGap = {
    virus: { ...virus, gaps: [{ reason: 'budget' as const, path: [], affects: KINDS_OF.virus }] },
    nsfw,
    text,
  };
  const unsent = queueEvent(
    { ...original, webhookUrl: 'https://example.com/' },
    { type: 'scan.complete' },
    0,
  );
  const failed = recordAttempt(
    unsent,
    { at: 0, status: 500, error: null },
    { delaysSeconds: [], jitter: 0, now: 0 },
  );

  let last = { id: '', hash: '' };
  for (let count = 0; count < EACH_KIND; count++) {
    await storeCopy(services, { ...failed, result: original.result });
    await storeCopy(services, { ...original, policy: {}, result: { ...original.result, analyses: withGap } });
    // It ends clean, and is then revised as after a rescan.
    const { id, ...identity } = await storeCopy(services, { ...original, policy: {}, subject: 'wanted' });
    const entry = newCacheEntry(identity, original.expiresAt);
    const revised = { ...entry, virus: detection, detection, revisionDueAt: Date.now() };
    await reviseScans(services, await services.cache.change(identity, () => revised));
    last = { id, hash: identity.hash };
  }
  await overrideVerdict(services, { scanId: last.id, verdict: 'clean', reason: 'Ours' });
  const indexed = [
    'finding=malware',
    'verdict=infected',
    'decision=block',
    'decision=review',
    'webhook=failed',
  ];
  return [...indexed, 'subject=wanted', `file_hash=${last.hash}`, 'limit=50', 'filename=absent'];
}

/** No read has a filter expression, so what DynamoDB returns is all that it read. */
async function measure(
  { resources, clients, connection }: LocalService,
  queries: string[],
): Promise<string[]> {
  let items: unknown[] = [];
  async function send(command: never) {
    const output = (await clients.dynamo.send(command)) as {
      Item?: object;
      Items?: object[];
      Responses?: object;
    };
    items.push(...[output.Item ?? [], output.Items ?? [], ...Object.values(output.Responses ?? {})].flat());
    return output;
  }
  const services = createScanServices(resources, { ...clients, dynamo: { send } as DynamoDBDocumentClient });
  // A function reads this once in its life.
  if (!(await services.migration.read()).isIndexed) throw new Error('The sweeper has not run');
  const cells = [];
  for (const query of queries) {
    items = [];
    const { scans, next_cursor } = await answerScanQuery(
      services,
      connection.account_id,
      new URLSearchParams(query),
    );
    const read = `${items.length} items, ${(Buffer.byteLength(JSON.stringify(items)) / KB).toFixed(1)} KB`;
    cells.push(`${scans.length}${next_cursor ? ' and a cursor' : ''}: ${read}`);
  }
  return cells;
}

/** What one request for a list reads from the table, as one account grows. */
export async function benchScanSearch({ workDir }: Pick<Rig, 'workDir'>): Promise<void> {
  const dataDir = join(workDir, 'search');
  let service = await startService(dataDir);
  try {
    const services = await connectOperator({ dataDir });
    const scan = await services.scans.read((await scanDirect(service, Buffer.from('The original.'))).scan_id);
    if (!scan?.result) throw new Error('The original scan was not stored');
    const original = { ...scan, result: scan.result };
    const queries = await storeTheFew(services, original);
    await service.pool.invoke('sweeper', {});

    const columns: string[][] = [];
    let stored = 1 + 3 * EACH_KIND;
    for (const size of SIZES) {
      await service.stop();
      await fillWithCopies(service, original, size - stored);
      stored = size;
      service = await startService(dataDir);
      columns.push(await measure(service, queries));
    }
    printTable('Scans found, and what was read for them', [
      ['Query', ...SIZES.map((size) => `${size.toLocaleString('en')} scans`)],
      ...queries.map((query, row) => [query.slice(0, 16), ...columns.map((cells) => cells[row] ?? '')]),
    ]);
  } finally {
    await service.stop();
  }
}

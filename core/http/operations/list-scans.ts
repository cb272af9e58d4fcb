import type { ScanList } from '../../contract/scan-list';
import { listScans as findPage } from '../../search/list-scans';
import type { ScanServices } from '../../services';
import type { Operation } from '../operation';
import { parseScanQuery } from '../parse-scan-query';
import { cursorAt } from '../scan-cursor';

/** The operator's command line asks the same question without HTTP. */
export async function answerScanQuery(
  services: ScanServices,
  accountId: string,
  query: URLSearchParams,
): Promise<ScanList> {
  const { scans, endedAt } = await findPage(services, accountId, parseScanQuery(query, accountId));
  return { scans, next_cursor: endedAt ? cursorAt(accountId, endedAt) : null };
}

export const listScans: Operation = {
  method: 'GET',
  path: '/v1/scans',
  scope: 'list',
  handle: async (c, services, account) =>
    c.json(await answerScanQuery(services, account.id, new URL(c.req.url).searchParams)),
};

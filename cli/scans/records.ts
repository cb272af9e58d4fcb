// The two ways to an account's scans: the operator's, straight to the tables, and the API with a key.

import { Scangate } from '../../client';
import { everyScan, type ListOptions, listQuery } from '../../client/scan-list';
import { readAccount } from '../../core/accounts/manage-accounts';
import { OPERATOR } from '../../core/audit/audit-log';
import type { Decision } from '../../core/contract/policy';
import type { ReviewRequest } from '../../core/contract/review';
import type { ListedScan } from '../../core/contract/scan-list';
import { eraseScan } from '../../core/erasure/erase-scan';
import { eraseSubjectScans, requestSubjectErasure } from '../../core/erasure/erase-subject';
import { answerScanQuery } from '../../core/http/operations/list-scans';
import { parseErasureQuery } from '../../core/http/parse-scan-query';
import { decisionOf } from '../../core/policy/decision';
import { reviewScan, undoReview } from '../../core/review/review-scan';
import { DEFAULT_DATA_DIR } from '../../local/data-folder';
import { connectToService } from '../find-service';
import { connectOperator, type Operator } from '../operator';
import type { OperatorOptions } from '../operator-command';

export interface RecordsFlags extends OperatorOptions {
  account?: string;
  url?: string;
  key?: string;
}

export interface ScanRecords {
  list(options: ListOptions): AsyncIterable<ListedScan>;
  erase(scanId: string): Promise<void>;
  /** Without a request, it undoes the review. */
  review(scanId: string, request?: ReviewRequest): Promise<Decision | undefined>;
  /** The API does not say how many. */
  eraseSubject(
    subject: string,
  ): Promise<{ status: 'erased' | 'erasing'; account_id?: string; scans?: number }>;
}

async function chooseAccount(operator: Operator, given: string | undefined): Promise<string> {
  const named = given ?? operator.folder?.read('connection.json')?.account_id;
  if (named !== undefined) return (await readAccount(operator, named)).id;
  const [only, ...others] = await operator.accounts.list();
  if (only && others.length === 0) return only.id;
  throw new Error('Say whose scans with --account. "scangate account list" shows the ids.');
}

async function asOperator(flags: RecordsFlags): Promise<ScanRecords> {
  const operator = await connectOperator(flags);
  return {
    async *list(options) {
      const accountId = await chooseAccount(operator, flags.account);
      yield* everyScan((page) => answerScanQuery(operator, accountId, listQuery(page)), options);
    },
    erase: (scanId) => eraseScan(operator, scanId, flags.account),
    async review(scanId, request) {
      const target = { scanId, accountId: flags.account };
      return decisionOf(
        await (request ? reviewScan(operator, target, request, OPERATOR) : undoReview(operator, target)),
      );
    },
    async eraseSubject(given) {
      const subject = parseErasureQuery(new URLSearchParams({ subject: given }));
      const accountId = await chooseAccount(operator, flags.account);
      const erasure = await requestSubjectErasure(operator, accountId, subject);
      const { erased, left } = await eraseSubjectScans(operator, erasure, Number.POSITIVE_INFINITY);
      return { status: left > 0 ? 'erasing' : 'erased', account_id: accountId, scans: erased };
    },
  };
}

async function withKey({ url, key, dataDir = DEFAULT_DATA_DIR }: RecordsFlags): Promise<ScanRecords> {
  // The warning is about new verdicts, and these commands ask for none.
  const client = new Scangate({ ...(await connectToService({ url, key, dataDir })).options, onWarning() {} });
  return {
    list: (options) => client.list(options),
    erase: (scanId) => client.erase(scanId),
    review: async (scanId, request) =>
      (await (request ? client.review(scanId, request) : client.undoReview(scanId))).decision,
    eraseSubject: (subject) => client.eraseSubject(subject).then(() => ({ status: 'erasing' })),
  };
}

/** The environment's key counts only where no flag says otherwise. */
export function connectToRecords(flags: RecordsFlags): Promise<ScanRecords> {
  const namesOperator = flags.stack ?? flags.account ?? flags.dataDir;
  const hasKey =
    flags.url ?? flags.key ?? (!namesOperator && (process.env.SCANGATE_URL || process.env.SCANGATE_API_KEY));
  return hasKey ? withKey(flags) : asOperator(flags);
}

import { ERRORS, Refusal } from '../../contract/errors';
import { scanJson } from '../../scans/json';
import { waitForScan } from '../../scans/read';
import { judgeResult } from '../../scans/record';
import type { Operation } from '../operation';
import { wantsDetails } from '../parse-submission';
import { receiveSubmission, respondWithReceipt } from '../receive-submission';
import { respondWithScan, setScanHeaders } from '../scan-response';

export const createScan: Operation = {
  method: 'POST',
  path: '/v1/scan',
  scope: 'scan',
  async handle(c, services, account) {
    const { scan: accepted, deadlines } = await receiveSubmission(c, services, account);
    const withDetails = wantsDetails(c.req.raw);
    if (accepted.status === 'awaiting_upload') return respondWithReceipt(c, services, accepted);
    if (accepted.mode === 'presigned') return respondWithScan(c, accepted, scanJson(accepted, withDetails));

    const scan = await waitForScan(services, accepted, deadlines.waitUntil);
    if (scan.result && judgeResult(scan.result).reason === 'engine_unavailable') {
      setScanHeaders(c, scan);
      throw new Refusal(ERRORS.engineUnavailable);
    }
    // A wait that runs out always says `scanning`, even if the file is still in the queue.
    return respondWithScan(
      c,
      scan,
      scanJson(scan.result ? scan : { ...scan, status: 'scanning' }, withDetails),
    );
  },
};

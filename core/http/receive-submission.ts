import type { Account } from '../accounts/account';
import { HEADERS } from '../contract/headers';
import { refuseIfLate } from '../scans/accept';
import { receiptJson } from '../scans/json';
import type { ScanRecord } from '../scans/record';
import type { Deadlines } from '../scans/submission';
import { submitScan } from '../scans/submit';
import { deadlinesOf } from './deadlines';
import { ignoredHeader } from './ignored-fields';
import type { RequestContext } from './operation';
import { parseSubmission, wantsDetails } from './parse-submission';
import type { RouteServices } from './route-services';
import { respondWithScan } from './scan-response';

/** What both ways of creating a scan do first: read the request, and accept it or refuse it. */
export async function receiveSubmission(
  c: RequestContext,
  services: RouteServices,
  account: Account,
): Promise<{ scan: ScanRecord; deadlines: Deadlines }> {
  const deadlines = deadlinesOf(c.env, services.clock());
  refuseIfLate(services, deadlines);
  const { ignoredFields, ...submission } = await parseSubmission(c.req.raw, services);
  c.header(HEADERS.ignored, ignoredHeader(ignoredFields));
  return { scan: await submitScan(services, account, submission, deadlines), deadlines };
}

export async function respondWithReceipt(
  c: RequestContext,
  { signUploadUrl }: RouteServices,
  scan: ScanRecord,
): Promise<Response> {
  const extra = scan.status === 'awaiting_upload' ? { upload_url: await signUploadUrl(scan) } : {};
  return respondWithScan(c, scan, receiptJson(scan, wantsDetails(c.req.raw), extra));
}

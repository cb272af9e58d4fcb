import type { AuditEvent, AuditPage } from '../core/contract/audit';
import { HEADERS } from '../core/contract/headers';
import { LIMITS } from '../core/contract/limits';
import type { Download } from '../core/contract/outputs';
import type { Usage } from '../core/contract/responses';
import type { Preview, PreviewPart, ReviewRequest } from '../core/contract/review';
import type { ListedScan, ScanList } from '../core/contract/scan-list';
import type { FileName, ScanStatus } from '../core/contract/vocabulary';
import { Connection } from './connection';
import { ApiError, ScangateError } from './errors';
import { hashOf, nameOf, withBlob } from './file-source';
import { downloadFrom, formPayload, jsonPayload, type Payload, uploadTo } from './payloads';
import { hasEnded, parseBody, parseScan, requireDecision, requireResult, requireStatus } from './responses';
import { everyScan, type ListOptions, listQuery } from './scan-list';
import { delay, isFailedScanResponse } from './transport';
import type {
  CallOptions,
  CheckedText,
  ClientOptions,
  DecidedScan,
  FileInput,
  PolicyScanOptions,
  ScanOptions,
  ScanResult,
  ScanState,
  TextOptions,
  WithOutputs,
} from './types';

type Route = '/v1/scan' | '/v1/scan/async';

const reviewPath = (scanId: string) => `/v1/scan/${encodeURIComponent(scanId)}/review?include=details`;

function withScanId<T>(scanId: string, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    if (error instanceof ScangateError) error.scanId = scanId;
    throw error;
  });
}

/** A client of one Scangate service, for one account. */
export class Scangate {
  readonly #connection: Connection;

  constructor(options: ClientOptions) {
    this.#connection = new Connection(options);
  }

  /** Sends a file of up to 200 MB and waits for the policy's decision, which a failed scan gets too. */
  scan<const Options extends PolicyScanOptions>(
    file: FileInput,
    options: Options,
  ): Promise<DecidedScan & WithOutputs<Options>>;
  /**
   * Sends a file of up to 200 MB and waits for its result.
   * @throws ScanFailedError if the file could not be checked, and there is no policy
   */
  scan(file: FileInput, options?: ScanOptions): Promise<ScanResult>;
  async scan(file: FileInput, options: ScanOptions = {}): Promise<ScanResult | DecidedScan> {
    return this.#finish(await this.#sendFile('/v1/scan', file, options), options);
  }

  /** Has the service download a public HTTPS address, and waits for the policy's decision. */
  scanUrl(url: string | URL, options: PolicyScanOptions): Promise<DecidedScan>;
  /**
   * Has the service download a public HTTPS address, and waits for the result.
   * @throws ScanFailedError if the file could not be downloaded or checked, and there is no policy
   */
  scanUrl(url: string | URL, options?: ScanOptions): Promise<ScanResult>;
  async scanUrl(url: string | URL, options: ScanOptions = {}): Promise<ScanResult | DecidedScan> {
    return this.#finish(await this.#post('/v1/scan', jsonPayload(options, `${url}`), options), options);
  }

  /** Sends a file or an address without waiting. Follow it with `wait`, `waitForDecision`, `get` or a webhook. */
  async submit(
    source: FileInput | { url: string | URL },
    options: ScanOptions = {},
  ): Promise<{ scan_id: string; status: ScanStatus }> {
    // An incoming HTTP request is a stream that has a `url` too.
    const isUrl = typeof source === 'object' && 'url' in source && !(Symbol.asyncIterator in source);
    const { scan_id, status } = await (isUrl
      ? this.#post('/v1/scan/async', jsonPayload(options, `${source.url}`), options)
      : this.#sendFile('/v1/scan/async', source as FileInput, options));
    return { scan_id, status };
  }

  /** Starts a scan whose file somebody else, such as a browser, PUTs to `upload_url`. */
  async createUpload(options: ScanOptions = {}): Promise<{ scan_id: string; upload_url: string }> {
    const { scan_id, upload_url } = await this.#post('/v1/scan/async', jsonPayload(options), options);
    if (upload_url) return { scan_id, upload_url };
    throw new ApiError(
      422,
      'The file of this Idempotency-Key has been uploaded already',
      'idempotency_mismatch',
    );
  }

  /**
   * The bytes of the file, its safe copy or its text. The key needs the scope `download`.
   * @throws ApiError with the status 409 if the result does not allow it, 404 if it was not made, and 410 once it is gone
   */
  async download(scanId: string, name: FileName, options: CallOptions = {}): Promise<Buffer> {
    return downloadFrom(
      (await this.downloadUrl(scanId, name, options)).url,
      options,
      this.#connection.retries,
    );
  }

  /** The same as an address that needs no key, for a browser or a stream. It lasts five minutes. */
  async downloadUrl(scanId: string, name: FileName, options: CallOptions = {}): Promise<Download> {
    const path = `/v1/scan/${encodeURIComponent(scanId)}/files/${encodeURIComponent(name)}`;
    return parseBody<Download>(await this.#connection.get(path, options), ({ url }) => URL.canParse(url));
  }

  /**
   * Checks up to 100 KB of text for toxicity, PII and secrets. It counts as one scan, and nothing of it is stored.
   * @throws ApiError if the text could not be checked
   */
  async checkText<const Options extends TextOptions = TextOptions>(
    text: string,
    options?: Options,
  ): Promise<CheckedText<Options>> {
    const fields = { text, policy: options?.policy, redact: options?.redact };
    const response = await this.#connection.postJson('/v1/text?include=details', fields, options ?? {});
    return parseBody<CheckedText<Options>>(
      response,
      (body) => typeof body.verdict === 'string' && Array.isArray(body.gaps),
    );
  }

  /** The scan as it stands, which may be unfinished or failed. */
  async get(scanId: string, options: CallOptions = {}): Promise<ScanState> {
    const path = `/v1/scan/${encodeURIComponent(scanId)}?include=details`;
    return parseScan(await this.#connection.get(path, options));
  }

  /**
   * Polls until the scan ends. For a time limit, pass `AbortSignal.timeout(ms)`.
   * @throws ScanFailedError if the file could not be checked
   */
  async wait(scanId: string, options: CallOptions = {}): Promise<ScanResult> {
    return requireResult(await this.#poll(scanId, options));
  }

  /** Polls until a scan that was submitted with a policy has its decision, which a failed scan gets too. */
  async waitForDecision(scanId: string, options: CallOptions = {}): Promise<DecidedScan> {
    return requireDecision(await this.#poll(scanId, options));
  }

  /** Every scan that meets the filters, newest first, read a page at a time. The key needs the scope `list`. */
  list(options: ListOptions = {}): AsyncGenerator<ListedScan> {
    return everyScan((page) => this.listPage(page), options);
  }

  /** One page of `list`. It may be short or empty: only a `next_cursor` of null is the end. */
  async listPage(options: ListOptions = {}): Promise<ScanList> {
    const response = await this.#connection.get(`/v1/scans?${listQuery(options)}`, options);
    return parseBody<ScanList>(response, (body) => Array.isArray(body.scans));
  }

  /**
   * Erases a scan for good, whatever its status. The key needs the scope `erase`.
   * @throws ApiError with the status 404 if the account has no such scan, or no longer
   */
  async erase(scanId: string, options: CallOptions = {}): Promise<void> {
    requireStatus(await this.#connection.delete(`/v1/scan/${encodeURIComponent(scanId)}`, options), 204);
  }

  /** Has every scan of this subject erased, within five minutes. The key needs the scope `erase`. */
  async eraseSubject(subject: string, options: CallOptions = {}): Promise<void> {
    const query = new URLSearchParams({ subject: subject ?? '' });
    requireStatus(await this.#connection.delete(`/v1/scans?${query}`, options), 202);
  }

  /**
   * Allows or blocks one scan. The key needs the scope `review`.
   * @throws ApiError with the status 409 if it is reviewed already, or cannot be allowed
   */
  async review(scanId: string, review: ReviewRequest, options: CallOptions = {}): Promise<DecidedScan> {
    return requireDecision(parseScan(await this.#connection.postJson(reviewPath(scanId), review, options)));
  }

  async undoReview(scanId: string, options: CallOptions = {}): Promise<DecidedScan> {
    return requireDecision(parseScan(await this.#connection.delete(reviewPath(scanId), options)));
  }

  /** Pictures and text of the parts that a scan is held for. The key needs the scope `review`. */
  async preview(scanId: string, options: CallOptions = {}): Promise<PreviewPart[]> {
    for (;;) {
      const response = await this.#connection.get(`/v1/scan/${encodeURIComponent(scanId)}/preview`, options);
      const { status, parts } = parseBody<Preview>(response, (body) => Array.isArray(body.parts));
      if (status === 'done') return parts;
    }
  }

  /** Every event of the audit log, newest first. The key needs the scope `audit`. */
  async *audit(options: CallOptions = {}): AsyncGenerator<AuditEvent> {
    for (let cursor: string | null = ''; cursor !== null; ) {
      const response = await this.#connection.get(`/v1/audit?${new URLSearchParams({ cursor })}`, options);
      const page: AuditPage = parseBody<AuditPage>(response, (body) => Array.isArray(body.events));
      yield* page.events;
      cursor = page.next_cursor;
    }
  }

  /** The account's plan, and its use in the current period. */
  async usage(options: CallOptions = {}): Promise<Usage> {
    const response = await this.#connection.get('/v1/usage', options);
    return parseBody<Usage>(response, (body) => Number.isInteger(body.scans_used));
  }

  async #poll(scanId: string, options: CallOptions): Promise<ScanState> {
    for (let delayMs = 100; ; delayMs = Math.min(delayMs * 1.5, 2000)) {
      const scan = await withScanId(scanId, this.get(scanId, options));
      if (hasEnded(scan)) return scan;
      await delay(delayMs, options.signal);
    }
  }

  async #finish(scan: ScanState, options: ScanOptions): Promise<ScanResult | DecidedScan> {
    const ended = hasEnded(scan) ? scan : await this.#poll(scan.scan_id, options);
    return options.policy ? requireDecision(ended) : requireResult(ended);
  }

  #sendFile(route: Route, file: FileInput, given: ScanOptions): Promise<ScanState> {
    return withBlob(file, given.signal, async (blob) => {
      const options = { ...given, filename: given.filename ?? nameOf(file) };
      if (blob.size <= LIMITS.directUploadBytes)
        return this.#post(route, await formPayload(blob, options), options);
      const { upload_url = '', ...scan } = await this.#post(route, jsonPayload(options), options);
      if (scan.status !== 'awaiting_upload') return this.#earlierScanOf(blob, scan.scan_id, options);
      await withScanId(scan.scan_id, uploadTo(upload_url, blob, options, this.#connection.retries));
      return { ...scan, status: 'pending' };
    });
  }

  /** A presigned request holds no file, so the service cannot tell if its key was used for another one. */
  async #earlierScanOf(file: Blob, scanId: string, options: CallOptions): Promise<ScanState> {
    const scan = await this.#poll(scanId, options);
    if ('file_hash' in scan && scan.file_hash !== (await hashOf(file)))
      throw new ApiError(422, 'This Idempotency-Key was used with another file', 'idempotency_mismatch');
    return scan;
  }

  async #post(route: Route, payload: Payload, options: ScanOptions): Promise<ReturnType<typeof parseScan>> {
    const response = await this.#connection.post(`${route}?include=details`, payload, options);
    // A 502 has no decision in its body.
    if (options.policy && isFailedScanResponse(response))
      return this.#poll(response.headers.get(HEADERS.scanId) ?? '', options);
    return parseScan(response);
  }
}

import { HEADERS } from '../../core/contract/headers';
import { LIMITS } from '../../core/contract/limits';
import type { ScanReceipt } from '../../core/contract/responses';
import { call, RequestError, sendXhr, type Transfer } from '../api';
import { size } from '../format';
import type { Job, ScanOptions, Source } from './job';

const STALL_MS = 15_000;

/** Progress is reported late, so a request that was seen past this share may have left whole. */
const NEARLY_SENT = 0.9;

/** An earlier try with the same key is still being accepted. */
const CONFLICT = 409;

/** Refused here, it costs neither an upload nor a scan of the quota. */
export function whyUnscannable(source: Source): Error | undefined {
  if (typeof source === 'string') return undefined;
  if ('folder' in source) return new Error('This is a folder. Drop the files in it, or a zip of it');
  if (source.size > LIMITS.fileBytes)
    return new Error(`This file is over the limit of ${size(LIMITS.fileBytes)}`);
  return undefined;
}

const needsUploadUrl = (source: Source): source is File =>
  source instanceof File && source.size > LIMITS.directUploadBytes;

function bodyOf(source: Source, options: ScanOptions): object {
  if (!(source instanceof File)) return { ...options, url: source };
  // Webhook receivers read the name from the metadata, since a dashboard's scan sends no details.
  const fields = { ...options, filename: source.name, metadata: { filename: source.name } };
  if (source.size > LIMITS.directUploadBytes) return fields;
  const form = new FormData();
  form.set('file', source, 'upload');
  for (const [name, value] of Object.entries(fields))
    if (value) form.set(name, typeof value === 'string' ? value : JSON.stringify(value));
  return form;
}

const isReadable = (file: File): Promise<boolean> =>
  file
    .slice(0, 1)
    .arrayBuffer()
    .then(
      () => true,
      () => false,
    );

async function putFile(uploadUrl: string, file: File, transfer: Transfer): Promise<void> {
  const headers = { 'content-type': 'application/octet-stream' };
  const { status } = await sendXhr('PUT', uploadUrl, headers, file, transfer).catch(() => {
    throw new RequestError(
      `The file did not arrive. Check your connection. If no large file ever arrives, ask the operator to allow uploads from ${location.origin}`,
    );
  });
  if (status !== 200) throw new RequestError(`The file store answered with HTTP ${status}`, status);
}

/** One try. It reports each step, and how it ended, through `update`. After an abort it says no more. */
export async function sendJob(
  { source, options, idempotencyKey, counted, countedAt = Date.now() }: Job,
  signal: AbortSignal,
  update: (change: Partial<Job>) => void,
): Promise<void> {
  let uploaded = 0;
  let stallTimer: number | undefined;
  let receipt: (ScanReceipt & { upload_url?: string }) | undefined;
  function onProgress(fraction: number): void {
    if (signal.aborted) return;
    uploaded = fraction;
    clearTimeout(stallTimer);
    stallTimer = setTimeout(() => update({ state: 'stalled' }), STALL_MS);
    // Until the last bytes have left, the service has nothing to count.
    const isPartial = source instanceof File && uploaded > 0 && uploaded < NEARLY_SENT;
    const isCounted = receipt !== undefined || counted === 'yes';
    update({ state: 'sending', uploaded, counted: isCounted ? 'yes' : isPartial ? counted : 'maybe' });
  }

  try {
    onProgress(0);
    receipt = await call<NonNullable<typeof receipt>>('POST', 'v1/scan/async', bodyOf(source, options), {
      signal,
      headers: { [HEADERS.idempotencyKey]: idempotencyKey },
      onProgress: needsUploadUrl(source) ? () => {} : onProgress,
    });
    update({ scanId: receipt.scan_id, counted: 'yes', countedAt });
    if (needsUploadUrl(source) && (receipt.upload_url || receipt.status === 'failed')) {
      // A repeated request gets an address that expires with the first.
      const hasExpired = Date.now() - countedAt > LIMITS.uploadUrlSeconds * 1000;
      if (!receipt.upload_url || hasExpired) return update({ state: 'expired' });
      onProgress(0);
      await putFile(receipt.upload_url, source, { signal, onProgress });
    }
    update({ state: 'sent' });
  } catch (thrown) {
    if (signal.aborted) return;
    const error = thrown as RequestError;
    // A browser reports that as a failure of the network.
    if (error.status === 0 && source instanceof File && !(await isReadable(source)))
      return update({
        state: 'unscannable',
        counted: receipt ? 'yes' : counted,
        error: new Error('This file has been moved, changed or deleted. Choose it again'),
      });
    if (error.status === 401) return update({ state: 'paused', counted });
    if (receipt && error.status === 403) return update({ state: 'expired' });
    const isRefused = !receipt && error.status >= 400 && error.status < 500 && error.status !== CONFLICT;
    update(
      isRefused
        ? { state: 'refused', error, counted: counted === 'yes' ? 'yes' : 'no' }
        : { state: 'interrupted', error },
    );
  } finally {
    clearTimeout(stallTimer);
  }
}

// Scans in this process, by the service's own code, and stores nothing.

import { mkdtempSync, rmSync } from 'node:fs';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { ulid } from 'ulid';
import type { FileInput, ScanOptions, ScanState } from '../../client';
import { ApiError } from '../../client/errors';
import { nameOf, withBlob } from '../../client/file-source';
import { withWarning } from '../../client/responses';
import { urlProblem } from '../../core/aws/outbound-address';
import { createOutboundClient } from '../../core/aws/outbound-http';
import { saveBody } from '../../core/aws/save-body';
import { Refusal } from '../../core/contract/errors';
import { TEST_DEFINITIONS_WARNING } from '../../core/contract/headers';
import { LIMITS } from '../../core/contract/limits';
import { DEFAULT_POLICY_NAME } from '../../core/contract/policy';
import { type OutputName, SCAN_TYPES } from '../../core/contract/vocabulary';
import { checkOutputFields } from '../../core/http/output-fields';
import { checkPolicy, policyFromJson } from '../../core/http/policy-field';
import { releaseOf } from '../../core/outputs/release';
import { inspectFile } from '../../core/scanner/inspect-file';
import type { LocalCopy } from '../../core/scanner/local-copy';
import { lastSegment, shortFilename } from '../../core/scans/filename';
import { scanJson, usedTestDefinitions } from '../../core/scans/json';
import type { ScanRecord } from '../../core/scans/record';
import { withoutSecrets } from '../../core/scans/source';
import { finish } from '../../core/scans/states';
import { DOWNLOAD_LIMITS, download } from '../../core/scans/url-download';
import { SECOND_MS } from '../../core/time';
import type { ContentSettings } from '../../core/wiring/content-settings';
import type { Inspector } from '../../inspect';
import { locateClamav } from '../host';
import { type CachedDefinitions, cachedDefinitions, type DefinitionsOptions } from './cached-definitions';
import { InspectorPool, localContentSettings } from './engines';

export interface LocalScannerOptions
  extends Pick<DefinitionsOptions, 'folder' | 'mirror' | 'offline' | 'allowTestSignature' | 'warn'> {
  /** The same for every file. */
  request: Pick<ScanOptions, 'policy' | 'scanTypes' | 'outputs' | 'redact'>;
  signal: AbortSignal;
}

/** Has the files of a scan's outputs until it returns. */
export type UseResult<Result> = (
  scan: ScanState,
  download: (name: OutputName) => Promise<Buffer>,
) => Promise<Result>;

type Request = Pick<ScanRecord, 'policy' | 'scanTypes' | 'wantedOutputs' | 'redact'>;

function checkRequest(
  { policy, scanTypes = [...SCAN_TYPES], outputs, redact }: LocalScannerOptions['request'],
  content: ContentSettings,
): Request {
  const settings = { content, policies: new Map([[DEFAULT_POLICY_NAME, {}]]) };
  return {
    scanTypes,
    policy: checkPolicy(policyFromJson(JSON.stringify({ policy })), scanTypes, settings).policy,
    ...checkOutputFields({ outputs, redact }, scanTypes, settings),
  };
}

type Source = { url: string } | { file: FileInput; filename?: string };

/** A URL has to be a public one, as for the service. */
function opened(given: Source): Pick<ScanRecord, 'filename' | 'source'> & { input: FileInput } {
  if ('file' in given)
    return {
      input: given.file,
      filename: shortFilename(given.filename ?? nameOf(given.file)),
      source: { kind: 'upload' },
    };
  const [{ url }, addressPolicy] = [given, { allowPrivate: false }];
  const problem = urlProblem(url, addressPolicy);
  if (problem) throw new Error(`The URL ${problem}`);
  const input = download(createOutboundClient(addressPolicy), url, DOWNLOAD_LIMITS);
  return {
    input,
    filename: shortFilename(lastSegment(url)),
    source: { kind: 'url', url: withoutSecrets(url) },
  };
}

function newScan(request: Request, file: Pick<ScanRecord, 'filename' | 'sizeBytes' | 'source'>): ScanRecord {
  const now = Date.now();
  return {
    ...{
      ...request,
      ...file,
      id: `scn_${ulid(now)}`,
      accountId: 'local',
      periodId: 'unmetered',
      createdAt: now,
      expiresAt: now,
    },
    ...{ mode: 'direct', status: 'scanning', stored: false, webhookDetails: false, metadataJson: '{}' },
    ...{ attempts: 1, deferrals: 0, checks: 0, checkAt: now, events: [] },
  };
}

export class LocalScanner {
  private constructor(
    private readonly workDir: string,
    private readonly request: Request,
    private readonly pool: InspectorPool,
    private readonly signal: AbortSignal,
    private readonly cached?: CachedDefinitions,
  ) {}

  /** Throws if the request is invalid, or needs definitions and there are none. */
  static async start(options: LocalScannerOptions): Promise<LocalScanner> {
    const { scanTypes = SCAN_TYPES, outputs = [] } = options.request;
    const clamavRoot = locateClamav(options);
    const readsText = scanTypes.includes('nsfw') || outputs.includes('text');
    const content = await localContentSettings(clamavRoot, readsText, options, options.signal);
    const request = checkRequest(options.request, content);
    const workDir = mkdtempSync(join(tmpdir(), 'scangate-scan-'));
    process.once('exit', () => rmSync(workDir, { recursive: true, force: true, maxRetries: 5 }));
    const cached = scanTypes.includes('virus')
      ? await cachedDefinitions({ ...options, clamavRoot, workDir: join(workDir, 'definitions') })
      : undefined;
    if (cached?.manifest.testOnly) options.warn(`WARNING: ${TEST_DEFINITIONS_WARNING}`);
    return new LocalScanner(
      workDir,
      request,
      new InspectorPool(clamavRoot, join(workDir, 'clamav'), content),
      options.signal,
      cached,
    );
  }

  async scan<Result>(given: Source, use: UseResult<Result>): Promise<Result> {
    const { input, ...facts } = opened(given);
    const scratchDir = await mkdtemp(join(this.workDir, 'scan-'));
    try {
      // What is judged and copied must not change in between.
      const path = join(scratchDir, 'file');
      const saved = await withBlob(input, this.signal, (blob) =>
        saveBody({ stream: Readable.from(blob.stream()), sizeBytes: blob.size }, path, this.signal),
      );
      const begun = newScan(this.request, { ...facts, sizeBytes: saved.sizeBytes });
      const {
        outline,
        analyses,
        outputs,
        files = [],
      } = await this.pool.use((inspector) => this.inspect(inspector, begun, { ...saved, path, scratchDir }));
      this.signal.throwIfAborted();
      const result = {
        ...outline,
        analyses,
        completedAt: Date.now(),
        fileHash: saved.hash,
        cached: false,
        dismissed: [],
      };
      const scan = finish({ ...begun, outputs }, result, undefined);
      const warning = usedTestDefinitions(result) ? TEST_DEFINITIONS_WARNING : null;
      return await use(withWarning(JSON.parse(scanJson(scan, true)), warning), async (name) => {
        const release = releaseOf(scan, name);
        if (release instanceof Refusal) throw new ApiError(release.status, release.message, release.code);
        return readFile(files.find(({ hash }) => hash === release.hash)?.path ?? '');
      });
    } finally {
      await rm(scratchDir, { recursive: true, force: true });
    }
  }

  stop(): Promise<void> {
    return this.pool.stop();
  }

  private async inspect(inspector: Inspector, scan: ScanRecord, file: Omit<LocalCopy, 'deadline'>) {
    const deadline = AbortSignal.any([this.signal, AbortSignal.timeout(LIMITS.scanSeconds * SECOND_MS)]);
    const engines = { inspector, engineVersions: { engineVersion: '', nsfw: '', text: '' } };
    const definitions = this.cached?.definitions.setOf(this.cached.manifest);
    return inspectFile(engines, scan, { ...file, deadline }, { definitions });
  }
}

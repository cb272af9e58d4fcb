// The two ways to scan a target: through a service, or with `--local` in this process.

import { Scangate, type ScanOptions, type ScanResult } from '../../client';
import { requireDecision, requireResult } from '../../client/responses';
import type { DecidedScan } from '../../client/types';
import type { Condition } from '../../core/contract/conditions';
import type { OutputName, ScanType } from '../../core/contract/vocabulary';
import { type ClientFlags, connectToService } from '../find-service';
import { isOffline } from '../offline';
import type { PolicyFlags } from './policy-option';
import type { Outcome } from './report';
import { type OutputFlags, saveOutputs } from './save-outputs';
import type { Scannable } from './targets';

export interface ScanFlags extends ClientFlags, PolicyFlags, OutputFlags {
  local?: boolean;
  definitions?: string;
  mirror?: string;
  offline?: boolean;
  redact?: Condition[];
  exclude?: string[];
  jobs: number;
  stdinFilename?: string;
  types?: ScanType[];
}

export interface Scanner {
  scan(target: Scannable, options: Pick<ScanOptions, 'filename' | 'onProgress'>): Promise<Outcome>;
  stop?(): Promise<void>;
}

/** What is the same for every file. */
type Request = Pick<ScanOptions, 'policy' | 'scanTypes' | 'outputs' | 'redact'> & { signal: AbortSignal };

async function outcomeOf(
  flags: ScanFlags,
  { subfolder }: Scannable,
  scan: ScanResult | DecidedScan,
  download: (name: OutputName) => Promise<Buffer>,
): Promise<Outcome> {
  const { outputs, details, decision } = scan;
  const saved =
    outputs && (await saveOutputs(flags, { outputs, filename: details.filename, subfolder }, download));
  return decision ? { decided: { ...scan, decision }, saved } : { result: requireResult(scan), saved };
}

export async function serviceScanner(
  flags: ScanFlags,
  request: Request,
  warn: (sentence: string) => void,
): Promise<Scanner> {
  const { options } = await connectToService(flags);
  const client = new Scangate({ ...options, onWarning: (sentence) => warn(`WARNING: ${sentence}`) });
  return {
    async scan(target, own) {
      const all = { ...request, ...own };
      const scan = await ('url' in target
        ? client.scanUrl(target.url, all)
        : client.scan(target.open(), all));
      return outcomeOf(flags, target, scan, (name) => client.download(scan.scan_id, name, request));
    },
  };
}

export async function localScanner(
  flags: ScanFlags,
  { signal, ...request }: Request,
  warn: (sentence: string) => void,
): Promise<Scanner> {
  const { LocalScanner } = await import('../../local/scanner');
  const scanner = await LocalScanner.start({
    request,
    signal,
    warn,
    folder: flags.definitions,
    mirror: flags.mirror,
    offline: isOffline(flags),
    allowTestSignature: flags.offline === true,
  });
  return {
    scan(target, { filename }) {
      const source = 'url' in target ? target : { file: target.open(), filename };
      return scanner.scan(source, (scan, download) =>
        outcomeOf(flags, target, request.policy ? requireDecision(scan) : requireResult(scan), download),
      );
    },
    stop: () => scanner.stop(),
  };
}

import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { AwsAccess } from '../core/aws/clients';
import { findMissingTools, findTool } from '../inspect/sandbox/native-tools';
import { buildClamavLayer } from '../layers/clamav';
import type { LocalOptions } from './options';

/** The layer's folder, or undefined when ClamAV comes from the PATH. */
export function locateClamav({
  hostClamav,
  warn,
}: Pick<LocalOptions, 'hostClamav' | 'warn'>): string | undefined {
  let layerProblem: string | undefined;
  try {
    const layer = hostClamav ? undefined : buildClamavLayer();
    if (layer) return join(layer.dir, 'clamav');
  } catch (error) {
    layerProblem = error instanceof Error ? error.message : String(error);
  }
  const missing = findMissingTools(undefined);
  if (missing.length > 0) {
    throw new Error(
      layerProblem ??
        `Scangate needs ${missing.join(' and ')} on the PATH: install ClamAV and 7-Zip (brew install clamav sevenzip, or apt install clamav-daemon clamav-freshclam 7zip).`,
    );
  }
  if (layerProblem) warn(`${layerProblem} Using ClamAV from the PATH.`);
  return undefined;
}

/** Changes when a package manager replaces one of the tools on the PATH. */
export function hostToolsVersion(): string {
  const files = (['clamd', '7zz', 'unrar', 'tesseract'] as const).flatMap(
    (tool) => findTool(undefined, tool) ?? [],
  );
  const facts = files.map((path) => [path, statSync(path).size, statSync(path).mtimeMs]);
  return createHash('sha256').update(JSON.stringify(facts)).digest('hex').slice(0, 8);
}

/** The props that turn OCR off where Tesseract is missing. Results are then cached as those of a service without OCR. */
export function ocrProps(
  clamavRoot: string | undefined,
  { warn }: Pick<LocalOptions, 'warn'>,
): { ocrPages?: number } {
  if (findTool(clamavRoot, 'tesseract')) return {};
  warn(
    'Tesseract is not on the PATH, so words in scans and pictures are not read, and are reported as gaps. To read them: brew install tesseract, or apt install tesseract-ocr.',
  );
  return { ocrPages: 0 };
}

/** What Lambda would put in every function's environment, and what the flags add. */
export function localVariables(
  options: LocalOptions,
  access: Required<AwsAccess>,
  baseUrl: string,
): Record<string, string | undefined> {
  const { PATH, NODE_EXTRA_CA_CERTS } = process.env;
  return {
    PATH,
    NODE_EXTRA_CA_CERTS,
    AWS_REGION: access.region,
    AWS_ENDPOINT_URL: access.endpoint,
    AWS_ACCESS_KEY_ID: access.credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: access.credentials.secretAccessKey,
    AWS_EC2_METADATA_DISABLED: 'true',
    // The user's own AWS profile must not redirect or reconfigure a local function.
    AWS_CONFIG_FILE: '/dev/null',
    AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    POWERTOOLS_METRICS_DISABLED: 'true',
    SCANGATE_OFFLINE: options.offline ? '1' : undefined,
    STACK_ID: undefined,
    UPLOAD_ENDPOINT: baseUrl,
    ALLOW_PRIVATE_URLS: options.allowPrivateUrls ? 'true' : undefined,
    PRIVATE_URLS_HINT: 'start the local service with --allow-private-urls to allow it',
  };
}

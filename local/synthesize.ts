import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { HOST_TOOLS_CONTEXT_KEY } from '../core/wiring/template-labels';
import { packageRoot } from '../layers/locations';
import type { ScanServiceProps } from '../lib/props';
import { type RawTemplate, rawTemplateSchema } from './template';

export async function synthesize(
  outdir: string,
  props: ScanServiceProps,
  hostTools: string[],
): Promise<RawTemplate> {
  const request = JSON.stringify({ outdir, props, context: { [HOST_TOOLS_CONTEXT_KEY]: hostTools } });
  const running = promisify(execFile)(process.execPath, [join(packageRoot, 'dist/local/synthesize.js')], {
    maxBuffer: 16 * 1024 * 1024,
  });
  // Not as an argument, for which named policies can be too long. If the child dies, its exit says why.
  running.child.stdin?.on('error', () => {}).end(request);
  const { stdout } = await running.catch((error: Error & { stderr?: string }) => {
    throw new Error(error.stderr?.trim() || error.message);
  });
  return rawTemplateSchema.parse(JSON.parse(stdout));
}

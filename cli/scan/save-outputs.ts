// `--safe-copies` and `--text`.
import { mkdir, writeFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { ApiError, type OutputName, type Outputs } from '../../client';
import { refusedBecause } from '../../core/contract/reason-words';
import { plainFilename } from '../../core/outputs/filename';

export interface OutputFlags {
  safeCopies?: string;
  text?: string;
}

/** The path of each output that was saved, or why it was not. */
export type Saved = Partial<Record<OutputName, { path: string } | { not_saved: string }>>;

const LABELS: Record<OutputName, string> = { safe_copy: 'safe copy', text: 'text' };

const foldersOf = ({ safeCopies, text }: OutputFlags) => ({ safe_copy: safeCopies, text });

export function wantedOutputs(flags: OutputFlags): OutputName[] | undefined {
  const names = (['safe_copy', 'text'] as const).filter((name) => foldersOf(flags)[name] !== undefined);
  return names.length > 0 ? names : undefined;
}

/** It never replaces a file, which could be the original. */
async function saveAsNew(folder: string, name: string, bytes: Buffer): Promise<string> {
  await mkdir(folder, { recursive: true });
  const extension = extname(name);
  for (let count = 1; ; count++) {
    const path = join(
      folder,
      count === 1 ? name : `${name.slice(0, -extension.length)} (${count})${extension}`,
    );
    try {
      await writeFile(path, bytes, { flag: 'wx' });
      return path;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}

export async function saveOutputs(
  flags: OutputFlags,
  { outputs, filename, subfolder = '' }: { outputs?: Outputs; filename: string | null; subfolder?: string },
  download: (name: OutputName) => Promise<Buffer>,
): Promise<Saved> {
  const saved: Saved = {};
  for (const name of wantedOutputs(flags) ?? []) {
    const output = outputs?.[name];
    if (!output) continue;
    if (output.status === 'refused') {
      saved[name] = { not_saved: refusedBecause(name, output.reason) };
      continue;
    }
    const bytes = await download(name).catch((error: unknown) => {
      if (!(error instanceof ApiError) || error.code !== 'file_withheld') throw error;
    });
    const own =
      'filename' in output ? plainFilename(output.filename) : `${plainFilename(filename).slice(0, 200)}.txt`;
    saved[name] = bytes
      ? { path: await saveAsNew(join(foldersOf(flags)[name] ?? '', subfolder), own, bytes) }
      : { not_saved: name === 'text' ? 'the malware scan did not finish' : 'the copy is not allowed either' };
  }
  return saved;
}

function remarkOn(output: Outputs[OutputName]): string {
  if (output?.status !== 'done') return '';
  if (!('removed' in output)) return output.complete ? '' : ' (incomplete)';
  const removed = [...new Set(output.removed.map(({ name }) => name))];
  return removed.length > 0 ? ` (removed: ${removed.join(', ')})` : '';
}

export const describeSaved = (saved: Saved, outputs: Outputs | undefined): string[] =>
  (Object.keys(saved) as OutputName[]).map((name) => {
    const outcome = saved[name] ?? { not_saved: '' };
    return 'path' in outcome
      ? `${LABELS[name]}: ${outcome.path}${remarkOn(outputs?.[name])}`
      : `no ${LABELS[name]}, because ${outcome.not_saved}`;
  });

import { text as readAll } from 'node:stream/consumers';
import { MB } from '../../../core/contract/limits';
import { Failure } from '../../failure';
import { SANDBOX_MEMORY_MB } from '../../limits';
import { findTool, startTool } from '../../sandbox/native-tools';
import { residentBytes } from '../../sandbox/resident-bytes';
import type { Bitmap } from './bitmap';

export interface Word {
  text: string;
  /** From 0 to 100. */
  confidence: number;
  left: number;
  top: number;
  width: number;
  height: number;
}

/** Ten times what a page takes. */
const MAX_SECONDS = 40;
const MEMORY_CHECK_MS = 50;

/** Sparse text: the modes that look for paragraphs drop a table's cells, or the lines of a short note. */
const OPTIONS = ['--psm', '11', '--dpi', '200', '-c', 'tessedit_create_tsv=1', '-c', 'tessedit_do_invert=0'];
const WORD_LEVEL = '5';

export const hasTesseract = (): boolean => findTool(process.env.CLAMAV_ROOT, 'tesseract') !== undefined;

function parseTsv(tsv: string): Word[][] {
  const lines = new Map<string, Word[]>();
  for (const row of tsv.split('\n')) {
    const cells = row.split('\t');
    const text = cells[11]?.trim();
    if (cells[0] !== WORD_LEVEL || !text) continue;
    const [left = 0, top = 0, width = 0, height = 0, confidence = 0] = cells.slice(6, 11).map(Number);
    const word = { text, confidence, left, top, width, height };
    const line = cells.slice(2, 5).join();
    if (!lines.get(line)?.push(word)) lines.set(line, [word]);
  }
  return [...lines.values()];
}

/** The runs of words on a sheet. Tesseract gets bare pixels, never a user's file. Rejects with a Failure. */
export async function runTesseract(
  { pixels, width, height }: Bitmap,
  { languages, stopAt }: { languages: string[]; stopAt: number },
): Promise<Word[][]> {
  const timeout = AbortSignal.timeout(Math.max(0, Math.min(MAX_SECONDS * 1000, stopAt - Date.now())));
  const pgm = Buffer.concat([Buffer.from(`P5 ${width} ${height} 255\n`), pixels]);
  const args = ['-', '-', '-l', languages.join('+'), ...OPTIONS];
  const { child, exit } = startTool(process.env.CLAMAV_ROOT, 'tesseract', args, timeout, pgm);
  const watch = setInterval(() => {
    if (process.memoryUsage.rss() + residentBytes(child.pid) > SANDBOX_MEMORY_MB * MB) child.kill('SIGKILL');
  }, MEMORY_CHECK_MS);
  const [tsv, { code, messages }] = await Promise.all([readAll(child.stdout), exit]).finally(() =>
    clearInterval(watch),
  );

  if (timeout.aborted) throw new Failure('budget', 'OCR ran out of time.');
  if (child.killed) throw new Failure('limit_exceeded', 'OCR ran out of memory.');
  // It carries on without a language whose data it lacks.
  if (code !== 0 || messages.includes('Failed loading language'))
    throw new Failure('engine_unavailable', 'Tesseract failed.');
  return parseTsv(tsv);
}

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import pLimit from 'p-limit';
import { MB } from '../../../core/contract/limits';
import { Failure } from '../../failure';
import { SANDBOX_MEMORY_MB } from '../../limits';
import { findTool, type RunningTool, startTool } from '../../sandbox/native-tools';
import { residentBytes } from '../../sandbox/resident-bytes';
import { type Bitmap, fromBitmap } from './bitmap';

export interface Word {
  text: string;
  /** From 0 to 100. */
  confidence: number;
  left: number;
  top: number;
  width: number;
  height: number;
}

export interface TesseractOptions {
  languages: string[];
  stopAt: number;
  /** The sheets wait here. */
  scratchDir: string;
}

/** The function has nearly two cores. */
const PROCESSES = 2;
/** Ten times what a page takes. */
const MAX_SECONDS = 40;
const MEMORY_CHECK_MS = 50;
/** Its heap does not shrink, so a process that has grown past this is replaced. */
const RESTING_CAP_MB = 80;
/** Sparse text: the modes that look for paragraphs drop a table's cells, or the lines of a short note. */
const OPTIONS = ['--psm', '11', '--dpi', '200', '-c', 'tessedit_create_tsv=1', '-c', 'tessedit_do_invert=0'];
const [PAGE_LEVEL, WORD_LEVEL] = ['1', '5'];
/** Nothing marks the end of a page's rows but the first row of the next, so this follows every sheet. */
const BLANK = `P2 8 8 255\n${'255 '.repeat(64)}`;

export const hasTesseract = (): boolean => findTool(process.env.CLAMAV_ROOT, 'tesseract') !== undefined;

function runsOf(rows: string[][]): Word[][] {
  const lines = new Map<string, Word[]>();
  for (const cells of rows) {
    const text = cells[11]?.trim();
    if (cells[0] !== WORD_LEVEL || !text) continue;
    const [left = 0, top = 0, width = 0, height = 0, confidence = 0] = cells.slice(6, 11).map(Number);
    const word = { text, confidence, left, top, width, height };
    const line = cells.slice(2, 5).join();
    if (!lines.get(line)?.push(word)) lines.set(line, [word]);
  }
  return [...lines.values()];
}

const running = new Set<Tesseract>();

/** It stays for the next sheet, because starting takes ten times as long as reading a label. */
class Tesseract {
  isBusy = false;
  private readonly paths = new PassThrough();
  private readonly tool: RunningTool;
  private readonly rows: AsyncIterator<string>;

  constructor(readonly languages: string) {
    const args = ['-', '-', '-l', languages, ...OPTIONS, '-c', 'stream_filelist=1'];
    this.tool = startTool(process.env.CLAMAV_ROOT, 'tesseract', args, undefined, this.paths);
    const { child, exit } = this.tool;
    this.rows = createInterface(child.stdout)[Symbol.asyncIterator]();
    // It ends with its input, and must not keep this process alive.
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) (handle as Socket).unref();
    running.add(this);
    void exit.then(() => running.delete(this));
  }

  get bytes(): number {
    return residentBytes(this.tool.child.pid);
  }

  async read(sheetAndBlank: readonly string[], stopAt: number): Promise<Word[][]> {
    const deadline = Math.min(Date.now() + MAX_SECONDS * 1000, stopAt);
    let failure: Failure | undefined;
    const watch = setInterval(() => {
      const bytes = [...running].reduce((sum, each) => sum + each.bytes, process.memoryUsage.rss());
      if (Date.now() > deadline) failure ??= new Failure('budget', 'OCR ran out of time.');
      if (bytes > SANDBOX_MEMORY_MB * MB) failure ??= new Failure('limit_exceeded', 'OCR ran out of memory.');
      if (failure) this.stop();
    }, MEMORY_CHECK_MS);
    this.isBusy = true;
    this.paths.write(`${sheetAndBlank.join('\n')}\n`);
    const rows = await this.pageRows().finally(() => clearInterval(watch));
    this.isBusy = false;
    // It carries on without a language whose data it lacks.
    const isBroken = !rows || this.tool.messages().includes('Failed loading language');
    if (isBroken || this.bytes > RESTING_CAP_MB * MB) this.stop();
    if (isBroken) throw failure ?? new Failure('engine_unavailable', 'Tesseract failed.');
    return runsOf(rows);
  }

  stop(): void {
    running.delete(this);
    this.tool.child.kill('SIGKILL');
  }

  /** Undefined if it ends before the page does. */
  private async pageRows(): Promise<string[][] | undefined> {
    const rows: string[][] = [];
    for (let pages = 0; pages < 2; ) {
      const { done, value } = await this.rows.next();
      if (done) return undefined;
      const cells = value.split('\t');
      if (cells[0] === PAGE_LEVEL) pages++;
      rows.push(cells);
    }
    return rows;
  }
}

function idleTesseract(languages: string): Tesseract {
  for (const each of running) if (!each.isBusy && each.languages !== languages) each.stop();
  return [...running].find(({ isBusy }) => !isBusy) ?? new Tesseract(languages);
}

const inTurn = pLimit(PROCESSES);

/** The runs of words on a sheet. Tesseract gets bare pixels, never a user's file. Rejects with a Failure. */
export const runTesseract = (
  sheet: Bitmap,
  { languages, stopAt, scratchDir }: TesseractOptions,
): Promise<Word[][]> =>
  inTurn(async () => {
    if (Date.now() > stopAt) throw new Failure('budget', 'OCR ran out of time.');
    mkdirSync(scratchDir, { recursive: true });
    const dir = mkdtempSync(join(scratchDir, 'sheet-'));
    try {
      const paths = [join(dir, 'sheet.tif'), join(dir, 'blank.pgm')] as const;
      // It would read so large a PGM byte by byte.
      await fromBitmap(sheet).toColourspace('b-w').tiff({ compression: 'none' }).toFile(paths[0]);
      writeFileSync(paths[1], BLANK);
      return await idleTesseract(languages.join('+')).read(paths, stopAt);
    } finally {
      rmSync(dir, { recursive: true });
    }
  });

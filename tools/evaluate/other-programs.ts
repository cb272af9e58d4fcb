// LibreOffice, poppler, exiftool, qpdf and oletools, from the PATH.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { MB } from '../../core/contract/limits';

const MAX_PAGES = '30';

/** Without a network, so that no program follows a sample's links. */
function run(program: string, ...args: string[]): Buffer {
  const { stdout, status, error } = spawnSync('unshare', ['-rn', program, ...args], { maxBuffer: 1000 * MB });
  if (error || status === 127) throw new Error(`This measure needs Linux, and ${program} on the PATH.`);
  return stdout;
}

/** Puts a PDF beside each Office file. */
export function toPdfs(folder: string): void {
  const paths = readdirSync(folder).flatMap((name) => (/\.\w{3}[xm]$/i.test(name) ? join(folder, name) : []));
  const profile = `-env:UserInstallation=file://${join(folder, '../profile')}`;
  if (paths.length > 0)
    run('soffice', profile, '--headless', '--convert-to', 'pdf', '--outdir', folder, ...paths);
}

/** The grey pixels of the first pages. None if it does not open. */
export function pagesOf(pdf: string): Buffer[] {
  const all = run('pdftoppm', '-gray', '-scale-to', '500', '-l', MAX_PAGES, pdf);
  const pages: Buffer[] = [];
  for (let at = 0; at < all.length; ) {
    const [header = '', width, height] =
      /^P5\s(\d+) (\d+)\s255\s/.exec(all.toString('latin1', at, at + 32)) ?? [];
    const end = at + header.length + Number(width) * Number(height);
    pages.push(all.subarray(at + header.length, end));
    at = end;
  }
  return pages;
}

export const wordsOf = (pdf: string): Set<string> =>
  new Set(`${run('pdftotext', '-l', MAX_PAGES, pdf, '-')}`.match(/[\p{L}\p{N}]+/gu));

const ACTIVE_IN_PDF =
  /\/(JavaScript|JS|Launch|EmbeddedFiles?|XFA|AA|ImportData|SubmitForm|GoTo[RE])\s[(<[/\d]/g;

/** Scripts, macros, embedded files, links that are fetched, and places. */
export function leftOversIn(path: string): string[] {
  const found = (output: Buffer, pattern: RegExp) => [...new Set(output.toString('latin1').match(pattern))];
  if (path.endsWith('.pdf'))
    return found(
      run('qpdf', '--qdf', '--object-streams=disable', '--stream-data=preserve', path, '-'),
      ACTIVE_IN_PDF,
    );
  if (!path.endsWith('x'))
    return found(
      run('exiftool', '-s', '-GPS*', '-Comment', '-Artist', '-XMP:all', '-IPTC:all', path),
      /^\w+/gm,
    );
  return [
    ...found(run('olevba', path), /^VBA MACRO .*/gm),
    ...found(run('oleobj', path), /^(extract file embedded|Found relationship '(?!hyperlink)).*/gm),
    ...found(run('msodde', path), /DDE Links:\s+\S.*/g),
  ];
}

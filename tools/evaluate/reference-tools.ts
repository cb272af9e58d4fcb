import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import { pathToFileURL } from 'node:url';

/** What LibreOffice saves a document as, by the kind of document. It cannot write XLSB or mail. */
const SAVED_AS: [RegExp, string[]][] = [
  [/^\.(docx?|rtf|f?odt)$/i, ['doc', 'docx', 'rtf', 'odt', 'epub', 'pdf']],
  [/^\.(xls[xb]?|f?ods)$/i, ['xls', 'xlsx', 'ods']],
  [/^\.(pptx?|f?odp)$/i, ['ppt', 'pptx', 'odp']],
];

export function inScratchDir<Result>(work: (dir: string) => Promise<Result>): Promise<Result> {
  const dir = mkdtempSync(join(tmpdir(), 'scangate-documents-'));
  return Promise.resolve(dir)
    .then(work)
    .finally(() => rmSync(dir, { recursive: true }));
}

function run(program: string, args: string[], install: string, input?: string): void {
  try {
    execFileSync(program, args, { input, stdio: 'pipe', maxBuffer: Infinity });
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ENOENT'
      ? new Error(`Measuring documents needs ${install}.`)
      : error;
  }
}

/** Has LibreOffice save each document in the other formats of its kind, if it can open it. Returns their folder. */
export function saveInOtherFormats(paths: string[], scratchDir: string): string {
  const outDir = mkdtempSync(join(scratchDir, 'saved-'));
  const profile = `-env:UserInstallation=${pathToFileURL(join(scratchDir, 'libreoffice'))}`;
  for (const [kind, formats] of SAVED_AS) {
    for (const format of formats) {
      const inputs = paths.filter(
        (path) => kind.test(extname(path)) && extname(path).toLowerCase() !== `.${format}`,
      );
      if (inputs.length > 0)
        run(
          'soffice',
          [profile, '--headless', '--convert-to', format, '--outdir', outDir, ...inputs],
          'LibreOffice',
        );
    }
  }
  return outDir;
}

/** Fetches Tika, and returns what `java` takes to run TikaText.java. */
export function tikaArguments(scratchDir: string): string[] {
  const [source, jars] = [join(__dirname, 'tika'), join(scratchDir, 'tika')];
  run(
    'mvn',
    ['-q', '-f', join(source, 'pom.xml'), 'dependency:copy-dependencies', `-DoutputDirectory=${jars}`],
    'Maven',
  );
  return ['-cp', join(jars, '*'), join(source, 'TikaText.java')];
}

/** Writes `NAME.txt` for each file that Tika can read. */
export function writeTikaText(inDir: string, outDir: string, scratchDir: string): void {
  mkdirSync(outDir, { recursive: true });
  const lines = readdirSync(inDir).map((name) => `${join(inDir, name)}\t${join(outDir, name)}.txt\n`);
  run('java', tikaArguments(scratchDir), 'Java 17', lines.join(''));
}

// The light set is a set without the signatures that clamd tries only on Windows programs, which are most of them.
// Whatever is not certain to be one of those stays in it.
import { createReadStream } from 'node:fs';
import { appendFile, mkdir, readdir, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { PROGRAM_ALERT } from '../../inspect/engines/malware/clamd-protocol';
import {
  openDatabase,
  PACKED_DATABASE,
  type SignatureFile,
} from '../../inspect/engines/malware/packed-database';

/** Its condition always holds, so it matches whatever clamd tries the signatures for programs on, with "MZ" or not. */
const PROGRAM_ALERT_FILE = {
  name: 'scangate-program-alert.ldb',
  content: `${PROGRAM_ALERT};Engine:51-255,Target:1;(0=0)|(0>0);4d5a\n`,
};

/** Hashes of a program's sections and imports. */
const PROGRAM_FILE = /\.(m[ds][bu]|imp)$/i;

/** By the kind of file, whether a line has the target 1. */
const PROGRAM_LINES: [kind: RegExp, isForPrograms: (line: string) => boolean][] = [
  [/\.nd[bu]$/i, (line) => line.split(':', 2)[1] === '1'],
  [
    /\.ld[bu]$/i,
    (line) =>
      line
        .split(';', 2)[1]
        ?.match(/(?<=^|,)Target:[^,]*/g)
        ?.join() === 'Target:1',
  ],
];

/** Returns whether it left anything out. */
async function copyWithoutPrograms(
  { name, path, start, end }: SignatureFile,
  toDir: string,
): Promise<boolean> {
  if (PROGRAM_FILE.test(name)) return true;
  if (end === start) return false;
  const input = createReadStream(path, { start, end: end - 1 });
  const isForPrograms = PROGRAM_LINES.find(([kind]) => kind.test(name))?.[1];
  if (!isForPrograms) return writeFile(join(toDir, name), input).then(() => false);

  const kept: string[] = [];
  let lineCount = 0;
  for await (const line of createInterface({ input: input.setEncoding('latin1'), crlfDelay: Infinity })) {
    lineCount++;
    if (!isForPrograms(line)) kept.push(`${line}\n`);
  }
  // clamd refuses an empty file.
  if (kept.length > 0) await writeFile(join(toDir, name), kept.join(''), 'latin1');
  return kept.length < lineCount;
}

/** Whether these files of a database would mean the same to clamd if they lay loose beside the other files. */
function canLieLoose(database: string, members: string[], otherNames: string[]): boolean {
  const has = (names: string[], kind: RegExp) => names.some((name) => kind.test(name));
  // Bytecode is trusted only inside its signed database.
  if (
    has(members, /\.cbc$/i) ||
    has(members, PACKED_DATABASE) ||
    members.some((name) => otherNames.includes(name))
  )
    return false;
  // An ignore list acts on what is loaded later. clamd loads `daily` first, and loose ignore lists too.
  return /^daily\.c[vl]d$/.test(database) || !has(members, /\.ign2?$/i);
}

/** Fills `lightDir` from the set in `dir`. False if that would spare nothing, so that the full set serves alone. */
export async function writeLightSet(dir: string, lightDir: string): Promise<boolean> {
  await mkdir(lightDir, { recursive: true });
  const names = await readdir(dir);
  const tarPath = `${lightDir}.tar`;

  async function looseFilesOf(name: string): Promise<SignatureFile[]> {
    const path = join(dir, name);
    const members = PACKED_DATABASE.test(name) ? await openDatabase(path, tarPath) : undefined;
    const otherNames = [...names, ...(await readdir(lightDir))];
    if (
      members &&
      canLieLoose(
        name,
        members.map((member) => member.name),
        otherNames,
      )
    )
      return members;
    return [{ name, path, start: 0, end: (await stat(path)).size }];
  }

  let isLighter = false;
  for (const name of names)
    for (const file of await looseFilesOf(name))
      if (await copyWithoutPrograms(file, lightDir)) isLighter = true;
  await rm(tarPath, { force: true });
  await appendFile(join(lightDir, PROGRAM_ALERT_FILE.name), PROGRAM_ALERT_FILE.content);
  return isLighter;
}

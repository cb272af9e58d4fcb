// Everything on, against what a team would assemble: a resident clamd beside a resident Tika with Tesseract.

import { spawn } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { LIMITS } from '../../core/contract/limits';
import { commandFor } from '../../inspect/sandbox/native-tools';
import { keyScreenshot } from '../evaluate/ocr-peer';
import { tikaArguments } from '../evaluate/reference-tools';
import { atLeast, duration, printTable } from './report';
import { bareClamd, followScan, onDisk, postFile, type Rig } from './rig';
import { warmScanner } from './signature-sets';
import { median, msOf } from './statistics';

const KINDS = [
  { name: 'Documents and mails', names: /\.(docx?|xlsx?|pdf|eml|msg)$/i, most: 24, target: 0.5 },
  { name: 'Photos', names: /\.(jpe?g|hei[cf])$/i, most: 8, target: 1 },
  { name: 'Scanned pages', names: /\.(tiff?|png)$/i, most: 8, target: 1 },
  { name: 'Decks of slides', names: /\.pptx?$/i, most: 6, target: 1 },
];
const SCREENSHOTS = 6;

const evenly = <Item>(items: Item[], most: number): Item[] =>
  items.filter(
    (_, at) => Math.floor((at * most) / items.length) !== Math.floor(((at - 1) * most) / items.length),
  );

/** With the very Tesseract that the scanner runs. */
function startTika({ service, workDir }: Rig) {
  const { program, leadingArgs, env } = commandFor(service.clamavRoot, 'tesseract');
  const bin = join(workDir, 'bin');
  const words = ['env', ...Object.entries(env).map((pair) => pair.join('=')), program, ...leadingArgs];
  mkdirSync(bin);
  writeFileSync(join(bin, 'tesseract'), `#!/bin/sh\nexec '${words.join("' '")}' "$@"\n`, { mode: 0o700 });
  const java = spawn('java', [...tikaArguments(workDir), 'ocr'], {
    env: { ...process.env, PATH: bin + delimiter + process.env.PATH },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const answers = createInterface(java.stdout)[Symbol.asyncIterator]();
  async function extract(path: string): Promise<void> {
    java.stdin.write(`${path}\t${join(workDir, 'text')}\n`);
    for (let line = await answers.next(); line.value !== 'done'; line = await answers.next())
      if (line.done) throw new Error('Tika has ended');
  }
  return { extract, stop: () => java.stdin.end() };
}

export async function benchRealFiles(rig: Rig): Promise<void> {
  if (rig.realFiles.length === 0) throw new Error('This section needs --files.');
  const kinds = KINDS.map(({ names, most, ...kind }) => {
    const paths = evenly(
      rig.realFiles.filter((path) => names.test(path)),
      rig.isTrial ? 2 : most + 1,
    );
    return {
      ...kind,
      files: paths
        .map((path): Buffer => readFileSync(path))
        .filter(({ length }) => length <= LIMITS.directUploadBytes),
    };
  });
  const screenshots = await Promise.all(Array.from({ length: SCREENSHOTS + 1 }, keyScreenshot));
  kinds.push({ name: 'Screenshots', target: 1, files: screenshots });

  await warmScanner(rig, 'scanner-direct', 'full');
  const [clamd, tika] = [await bareClamd(rig), startTika(rig)];
  const ours = async (bytes: Buffer) => {
    const { details } = await followScan(rig.service, await postFile(rig.service, bytes, 'file'));
    if (details?.cached) throw new Error('A file was answered from the cache');
  };
  const peer = (bytes: Buffer) =>
    onDisk(rig, bytes, (path) => Promise.all([clamd.scan(path), tika.extract(path)]));
  const rows: { name: string; target: number; times: { ours: number; peer: number }[] }[] = [];
  try {
    // The first of each kind loads the parsers and the models of both.
    for (const { files } of kinds)
      for (const bytes of files.splice(0, 1)) await Promise.all([ours(bytes), peer(bytes)]);
    for (const { name, target, files } of kinds.filter(({ files }) => files.length > 0)) {
      const times = [];
      for (const bytes of files) times.push({ ours: await msOf(() => ours(bytes)), peer: await peer(bytes) });
      rows.push({ name, target, times });
    }
  } finally {
    tika.stop();
  }
  const all = { name: 'All', target: 2, times: rows.flatMap(({ times }) => times) };
  const model = rig.service.textModel === 'off' ? 'WITHOUT the text model' : 'with the text model';
  printTable(`Real files, one at a time: built-in engines, ${model}, warm, on the full set`, [
    ['Kind', 'Files', 'Scangate', 'clamd beside Tika', 'Times as fast', 'For the median file'],
    ...[...rows, all].map(({ name, target, times }) => {
      const total = (who: 'ours' | 'peer') => times.reduce((sum, time) => sum + time[who], 0);
      return [
        name,
        `${times.length}`,
        duration(total('ours')),
        duration(total('peer')),
        atLeast(total('peer') / total('ours'), target),
        // One long file can decide the totals.
        median(times.map(({ ours, peer }) => peer / ours)).toFixed(2),
      ];
    }),
  ]);
}

import { randomBytes } from 'node:crypto';
import { decodeTime } from 'ulid';
import { KB, MB } from '../../core/contract/limits';
import { against, atMost, duration, printTable, ratio, spread } from './report';
import { clamscan, onDisk, type Rig, scanBare, scanDirect } from './rig';
import { warmScanner } from './signature-sets';
import { inTurns, median, msOf } from './statistics';

const SIZES = [
  { name: '1 KB', bytes: KB, target: 100 },
  { name: '1 MB', bytes: MB, target: 50 },
  { name: '4 MB', bytes: 4 * MB, target: 17 },
];

/** The warm-up is enough for the JavaScript of every process on the way to be compiled. */
const countsFor = ({ isTrial }: Rig) =>
  isTrial ? { warmUps: 2, files: 2, clamscans: 1 } : { warmUps: 60, files: 21, clamscans: 3 };

async function measureSize(rig: Rig, size: number) {
  const { files, clamscans } = countsFor(rig);
  const stages = { arriving: [] as number[], inside: [] as number[], answering: [] as number[] };
  const rivals = () => {
    const bytes = randomBytes(size);
    return {
      async scangate() {
        const start = Date.now();
        const scan = await scanDirect(rig.service, bytes);
        const [created, completed, end] = [
          decodeTime(scan.scan_id.slice(4)),
          Date.parse(scan.completed_at),
          Date.now(),
        ];
        if (scan.details?.cached) throw new Error('Fresh bytes were answered from the cache');
        stages.arriving.push(created - start);
        stages.inside.push(completed - created);
        stages.answering.push(end - completed);
        return end - start;
      },
      bare: () => scanBare(rig, bytes),
      hit: () =>
        msOf(async () => {
          if (!(await scanDirect(rig.service, bytes)).details?.cached)
            throw new Error('A repeat missed the cache');
        }),
    };
  };
  // clamscan's few runs are spread among the others, as the machine's speed drifts.
  const samples = {
    scangate: [] as number[],
    bare: [] as number[],
    hit: [] as number[],
    clamscan: [] as number[],
  };
  for (let run = 0; run < clamscans; run++) {
    const some = await inTurns(files / clamscans, rivals);
    for (const name of ['scangate', 'bare', 'hit'] as const) samples[name].push(...some[name]);
    samples.clamscan.push(await onDisk(rig, randomBytes(size), (path) => clamscan(rig, path)));
  }
  return { ...samples, stages };
}

export async function benchWarm(rig: Rig): Promise<void> {
  const { warmUps, files, clamscans } = countsFor(rig);
  await warmScanner(rig, 'scanner-direct', 'full');
  for (let count = 0; count < warmUps; count++) await scanDirect(rig.service, Buffer.alloc(KB, count >> 1));
  const results = [];
  for (const size of SIZES) results.push({ ...size, ...(await measureSize(rig, size.bytes)) });

  printTable(`Direct uploads, warm, on the full set (${files} files each; clamscan ${clamscans})`, [
    ['File', 'Scangate', 'Bare clamd', 'clamscan per file', 'Faster than clamscan'],
    ...results.map(({ name, target, scangate, bare, clamscan: perFile }) => {
      const times = ratio(perFile, scangate);
      return [
        name,
        spread(scangate),
        spread(bare),
        spread(perFile),
        against(`${times.toFixed(0)}×`, times >= target, `${target}×`),
      ];
    }),
  ]);
  printTable('Where the time goes (medians)', [
    [
      'File',
      'Upload, parse, authenticate',
      'Accept, queue, download, record',
      'clamd',
      'Last write, poll, reply',
    ],
    ...results.map(({ name, bare, stages: { arriving, inside, answering } }) => [
      name,
      ...[median(arriving), median(inside) - median(bare), median(bare), median(answering)].map(duration),
    ]),
  ]);
  printTable('Cache hits', [
    ['File', 'Hit', 'Against its first scan'],
    ...results.map(({ name, bytes, hit, scangate }) => {
      const share = ratio(hit, scangate);
      return [name, spread(hit), bytes === KB ? atMost(share, 0.5) : share.toFixed(2)];
    }),
  ]);
}

// Presigned, as there is no limit of 25 seconds to the wait. One run each, which is thousands of scans already.

import { strToU8, zipSync } from 'fflate';
import { sentences } from './everyday-files';
import { against, atLeast, duration, printTable } from './report';
import { clamscan, followScan, onDisk, type Rig, timePresigned, uploadPresigned } from './rig';
import { type SignatureSet, warmScanner, watchLoads } from './signature-sets';

/** All different, and about 1 KB each. */
const zipOfTexts = (count: number): Buffer =>
  Buffer.from(
    zipSync(
      Object.fromEntries(
        Array.from({ length: count }, (_, index) => [`${index}.txt`, strToU8(sentences(13).join('\n'))]),
      ),
    ),
  );

/** `sets` shows a scanner that did not stay on the set that it was given. */
async function onSet<T>(rig: Rig, set: SignatureSet, work: () => Promise<T>) {
  const first = await warmScanner(rig, 'scanner-bulk', set);
  const loads = watchLoads(rig);
  const value = await work();
  return { sets: [first, ...loads()].join(', then '), value };
}

export async function benchZip(rig: Rig): Promise<void> {
  const count = rig.isTrial ? 20 : 2000;
  const scanOn = (set: SignatureSet) => onSet(rig, set, () => timePresigned(rig.service, zipOfTexts(count)));
  // clamscan stands between the two, so that each is next to it in time.
  const light = await scanOn('light');
  const scanning = (bytes: Buffer) => onDisk(rig, bytes, (path) => clamscan(rig, path));
  const peer = (await scanning(zipOfTexts(count))) - (await scanning(zipOfTexts(1)));
  const full = await scanOn('full');
  printTable(`A zip of ${count} small texts, presigned, on a warm scanner`, [
    ["Scanner's set", 'Scangate', 'clamscan, less its loading', 'Times as fast'],
    ...[light, full].map(({ sets, value }) => [
      sets,
      duration(value),
      duration(peer),
      atLeast(peer / value, 2),
    ]),
  ]);
}

export async function benchLargeZip(rig: Rig): Promise<void> {
  const count = rig.isTrial ? 120 : 12_000;
  // So long a scan always takes the full set.
  const { sets, value } = await onSet(rig, 'full', async () => {
    const uploaded = await uploadPresigned(rig.service, zipOfTexts(count));
    const start = Date.now();
    const scan = await followScan(rig.service, uploaded);
    const end = 'completed_at' in scan ? Date.parse(scan.completed_at) : Date.now();
    const verdict = 'verdict' in scan ? scan.verdict : scan.status;
    const outcome = [verdict, scan.details?.reason].filter(Boolean).join(': ');
    return [duration(end - start), against(outcome, verdict === 'clean', 'clean')];
  });
  printTable(`A zip of ${count} small texts, presigned, on a warm scanner`, [
    ["Scanner's set", 'Scangate', 'Verdict'],
    [sets, ...value],
  ]);
}

import { createCipheriv, createHash } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EICAR_SIGNATURE_FILE } from '../../core/definitions/eicar';
import { buildInCache } from '../../layers/build-in-cache';
import { layerCacheDir } from '../../layers/locations';

/** Raise it when the files change: it seeds them and names the cached copy. */
const EDITION = 'synthetic-definitions-2';

/** How many signatures of each kind the official database held in December 2026. */
export const SIGNATURE_COUNTS = { mdb: 2_670_547, hsb: 521_446, ldb: 311_662, ndb: 101_891, hdb: 20_444 };

/** ClamAV's file types. Most official signatures are for Windows programs (1); 0 applies to every file. */
const TARGETS = [...Array<number>(46).fill(1), 0, 2, 3, 7];

const BATCH_LINES = 10_000;

function seededRandom() {
  const key = createHash('sha256').update(EDITION).digest();
  const stream = createCipheriv('aes-256-ctr', key, Buffer.alloc(16));
  let pool = '';
  let at = 0;
  const hex = (bytes: number): string => {
    if (at + 2 * bytes > pool.length) [pool, at] = [stream.update(Buffer.alloc(1 << 16)).toString('hex'), 0];
    at += 2 * bytes;
    return pool.slice(at - 2 * bytes, at);
  };
  const between = (low: number, high: number): number => low + (Number.parseInt(hex(4), 16) % (high - low));
  const letters = (count: number): string =>
    hex(count).replaceAll(/.(.)/g, (_, low) => `${low < '8' ? 7 : 6}${low}`);
  return { hex, letters, between };
}

/**
 * Writes random signatures in the official database's numbers, for measuring where that one cannot be
 * downloaded. They are the same on every machine, and find nothing but EICAR.
 */
export function writeSyntheticDefinitions(dir: string): void {
  const { hex, letters, between } = seededRandom();
  const target = () => TARGETS[between(0, TARGETS.length)];
  const lineOf: Record<keyof typeof SIGNATURE_COUNTS, (name: string) => string> = {
    mdb: (name) => `${512 * between(1, 2000)}:${hex(16)}:${name}`,
    hsb: (name) => `${hex(16)}:${between(1000, 2_000_000)}:${name}:73`,
    hdb: (name) => `${hex(16)}:${between(1000, 2_000_000)}:${name}`,
    ndb: (name) => `${name}:${target()}:*:${hex(between(16, 60))}${between(0, 4) ? '' : `??${hex(12)}`}`,
    // Logical signatures mostly look for text. Their size here makes the loaded set about 1 GB.
    ldb: (name) => {
      const parts = Array.from({ length: between(3, 6) }, () => letters(between(8, 28)));
      return `${name};Engine:51-255,Target:${target()};${[...parts.keys()].join('&')};${parts.join(';')}`;
    },
  };

  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, EICAR_SIGNATURE_FILE.name), EICAR_SIGNATURE_FILE.content);
  for (const kind of Object.keys(SIGNATURE_COUNTS) as (keyof typeof SIGNATURE_COUNTS)[]) {
    const path = join(dir, `synthetic.${kind}`);
    writeFileSync(path, '');
    for (let done = 0; done < SIGNATURE_COUNTS[kind]; done += BATCH_LINES) {
      const length = Math.min(BATCH_LINES, SIGNATURE_COUNTS[kind] - done);
      const lines = Array.from({ length }, (_, index) => lineOf[kind](`Synthetic.${kind}-${done + index}`));
      appendFileSync(path, `${lines.join('\n')}\n`);
    }
  }
}

/** A folder of those files, written on first use and then shared. Do not change it. */
export function cachedSyntheticDefinitions(): string {
  const dir = join(layerCacheDir(), EDITION);
  if (!existsSync(dir)) buildInCache(dir, writeSyntheticDefinitions);
  return dir;
}

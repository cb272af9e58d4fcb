import { readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Clamd, type ClamdOptions, ClamdProgramError } from '../../inspect/engines/malware/clamd';
import { ClamdLoadError } from '../../inspect/engines/malware/clamd-protocol';
import { holdsSettings } from '../../inspect/engines/malware/prepare-definitions';
import { eicar } from './eicar';
import { DefinitionsError } from './signature-files';

const PROSE = 'Scangate checks each new set of definitions against this sentence.\n';

/** A set that matches one of these would condemn ordinary uploads. */
const HARMLESS_SAMPLES: Record<string, Buffer> = {
  text: Buffer.from(PROSE),
  HTML: Buffer.from(
    `<!DOCTYPE html><html><head><title>Check</title></head><body><p>${PROSE}</p></body></html>`,
  ),
  PDF: Buffer.from('%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj\ntrailer\n<< /Root 1 0 R >>\n%%EOF\n'),
  gzip: gzipSync(PROSE.repeat(20)),
};

/** Enough for clamd to take it for a Windows program. */
const PROGRAM_START = Buffer.concat([Buffer.from('MZ')], 1024);

const load = (options: ClamdOptions): Promise<Clamd> =>
  Clamd.start(options).catch((error: unknown) => {
    if (!(error instanceof ClamdLoadError)) throw error;
    throw new DefinitionsError(`ClamAV cannot load the signature files: ${error.message}`);
  });

/**
 * Loads a set into a clamd of its own. Throws a DefinitionsError if it is broken or matches harmless files, or
 * if it is a light set and lets a Windows program pass, as an ignore list could make it.
 */
export async function trialLoad(options: ClamdOptions): Promise<{ findsEicar: boolean }> {
  const names = await readdir(options.databaseDir);
  // A scanner gets such a database's files loose, so this is the one check of its digital signature.
  if (names.some((name) => holdsSettings(join(options.databaseDir, name))))
    await (await load({ ...options, isUnprepared: true })).stop();
  const clamd = await load(options);
  const matchesIn = async (content: Buffer) => {
    const path = join(options.runDir, 'sample');
    await writeFile(path, content);
    return (await clamd.scan(path)).signatures;
  };
  try {
    for (const [kind, content] of Object.entries(HARMLESS_SAMPLES)) {
      const [match] = await matchesIn(content);
      if (match) throw new DefinitionsError(`The signature ${match} matches a harmless ${kind} file.`);
    }
    const findsEicar = (await matchesIn(eicar())).length > 0;
    if (options.isLight) {
      const outcome = await matchesIn(PROGRAM_START).catch((error: unknown) => error);
      if (!(outcome instanceof ClamdProgramError))
        throw new DefinitionsError('The light set does not notice a Windows program.');
    }
    return { findsEicar };
  } finally {
    await clamd.stop();
  }
}

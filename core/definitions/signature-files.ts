import { readdirSync, statSync } from 'node:fs';
import { mkdir, open, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { signatureFileKind } from '../wiring/signature-file-names';

/** Signature files cannot be used. The message is a sentence for the operator. */
export class DefinitionsError extends Error {}

/** The names of the files in a folder that ClamAV would load. Throws if there are none. */
export function listSignatureFiles(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new DefinitionsError(`${folder} is not a folder. Name one that holds ClamAV signature files.`);
  const names = readdirSync(folder)
    .filter(signatureFileKind)
    .filter((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.isFile());
  if (names.length === 0)
    throw new DefinitionsError(
      `${folder} holds no ClamAV signature files, such as .cvd, .ndb, .hdb, .ldb or .yar.`,
    );
  return names.sort();
}

/** ClamAV takes a byte-order mark as part of a name, and refuses a whole file for one blank line. */
function tidy(name: string, content: Buffer): Buffer {
  if (signatureFileKind(name) === 'packed') return content;
  if (/^(fffe|feff)/.test(content.toString('hex', 0, 2)))
    throw new DefinitionsError(`${name} is saved as UTF-16, which ClamAV cannot read. Save it as UTF-8.`);
  const text = content
    .toString('latin1')
    .replace(/^\xef\xbb\xbf/, '')
    .replaceAll(/\r\n?/g, '\n');
  if (signatureFileKind(name) === 'yara') return Buffer.from(text, 'latin1');
  // A blank line becomes a comment, so that the line numbers in clamd's messages stay right.
  return Buffer.from(text.replaceAll(/(?<![ \t])[ \t]+$/gm, '').replaceAll(/^\n/gm, '#\n'), 'latin1');
}

/** Copies a folder's signature files as ClamAV needs them, however an editor saved them. */
export async function copySignatureFiles(folder: string, targetDir: string): Promise<void> {
  await mkdir(targetDir, { recursive: true });
  for (const name of listSignatureFiles(folder))
    await writeFile(join(targetDir, name), tidy(name, await readFile(join(folder, name))));
}

/** From the first 512 bytes of a .cvd or .cld file: "ClamAV-VDB:date:version:…:seconds". */
export async function readDatabaseHeader(
  path: string,
): Promise<{ version: number; builtAtMs: number } | undefined> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(512)).finally(() => file.close());
  const [magic, , version = '', , , , , , seconds = ''] = buffer.toString('latin1').split(':');
  const builtAtMs = Number.parseInt(seconds, 10) * 1000;
  const isValid = magic === 'ClamAV-VDB' && /^\d{1,10}$/.test(version) && new Date(builtAtMs).getTime() > 0;
  return isValid ? { version: Number(version), builtAtMs } : undefined;
}

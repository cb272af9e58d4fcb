import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Runs one format's reader in this process, for tests that look at the very text and bytes that come out. */
export async function readWith(format, content: Buffer | string) {
  const dir = mkdtempSync(join(tmpdir(), 'scangate-format-'));
  const bytes = typeof content === 'string' ? Buffer.from(content, 'latin1') : content;
  const file = {
    path: join(dir, 'file'),
    sizeBytes: bytes.length,
    head: bytes.subarray(0, 65_536),
    members: [],
  };
  writeFileSync(file.path, bytes);
  const result = {
    type: undefined,
    text: '',
    parts: {},
    structure: {},
    bytesOut: 0,
    gaps: [],
    traits: [],
    errors: [],
  };
  const parts = {
    async add(name, source, { isStructure } = {}) {
      const chunks = [];
      for await (const chunk of ArrayBuffer.isView(source) ? [source] : source) chunks.push(chunk);
      const whole = Buffer.concat(chunks);
      result.bytesOut += whole.length;
      (isStructure ? result.structure : result.parts)[name] = whole;
    },
    alsoNamed() {},
    unchecked: (reason) => result.gaps.push(reason),
    trait: (name) => result.traits.push(name),
  };
  const text = {
    write(piece) {
      result.text += piece;
    },
    search() {},
    gap: parts.unchecked,
  };
  try {
    result.type = await format.identify(file);
    if (!result.type) return result;
    await format.unpack?.(file, parts).catch((error) => result.errors.push(error));
    const traits = { add: parts.trait, addDormant() {} };
    await format.findTraits?.(file, traits).catch((error) => result.errors.push(error));
    await format.readText?.(file, text).catch((error) => result.errors.push(error));
    return result;
  } finally {
    rmSync(dir, { recursive: true });
  }
}

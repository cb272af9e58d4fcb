import { createHash } from 'node:crypto';
import { appendFileSync, closeSync, mkdirSync, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../../../core/contract/limits';
import { OverBudget } from '../../failure';
import type { PartWriter } from '../../formats/format';
import { shortenName } from '../../paths';
import type { NewPart, Unpacked, UnpackRequest } from '../protocol';

/**
 * Writes parts as numbered files, so that no name from a file ever becomes a path, and keeps the budget.
 * Writes are synchronous: a trip to the thread pool would cost more than a small part does.
 */
export function partStore({ dir, budget }: Omit<UnpackRequest, 'file'>): {
  writer: PartWriter;
  result: Unpacked;
} {
  const result: Unpacked = { parts: [], traits: [], gaps: [], isOverBudget: false };
  const left = { ...budget };
  const lastByName = new Map<string | undefined, NewPart>();
  let nextNumber = 0;

  function spend(what: keyof typeof left, amount: number): void {
    left[what] -= amount;
    if (left[what] >= 0) return;
    // Noted here, since a reader may take the error for one member's damage and go on.
    result.isOverBudget = true;
    throw new OverBudget();
  }

  async function store(bytes: Parameters<PartWriter['add']>[1]) {
    const path = join(dir, String(nextNumber++));
    if (nextNumber === 1) mkdirSync(dir, { recursive: true });
    const hash = createHash('sha256');
    let [file, sizeBytes]: [number | undefined, number] = [undefined, 0];
    try {
      for await (const chunk of bytes instanceof Uint8Array ? [bytes] : bytes) {
        if (chunk.length === 0) continue;
        spend('bytes', chunk.length);
        file ??= openSync(path, 'wx', 0o600);
        appendFileSync(file, chunk);
        hash.update(chunk);
        sizeBytes += chunk.length;
      }
    } catch (error) {
      // Half a bomb is not worth a scan, and a full disk needs the space.
      rmSync(path, { force: true });
      throw error;
    } finally {
      if (file !== undefined) closeSync(file);
    }
    return sizeBytes === 0 ? undefined : { path, sizeBytes, digest: hash.digest('base64') };
  }

  const writer: PartWriter = {
    async add(name, bytes, { declaredType, ...role } = {}) {
      spend('members', 1);
      const stored = await store(bytes);
      const part: NewPart = {
        ...role,
        name: name && shortenName(name),
        stored: stored && { ...stored, declaredType: declaredType?.slice(0, LIMITS.filenameCharacters) },
      };
      result.parts.push(part);
      lastByName.set(part.name, part);
    },
    alsoNamed(name, otherNames) {
      const others = otherNames.filter((other) => other !== name).map((other) => shortenName(other));
      const part = lastByName.get(name && shortenName(name));
      if (!part || others.length === 0) return;
      part.otherNames = [...new Set([...(part.otherNames ?? []), ...others])].slice(0, LIMITS.listEntries);
      if (part.otherNames.length === LIMITS.listEntries) writer.gap('limit_exceeded');
    },
    hasRoomFor: (sizes) =>
      sizes.length <= left.members && sizes.reduce((sum, size) => sum + size, 0) <= left.bytes,
    trait(name, member) {
      const known = result.traits.filter((trait) => trait.name === name);
      const shown = member && shortenName(member);
      if (known.length < LIMITS.listEntries && !known.some((trait) => trait.member === shown))
        result.traits.push({ name, member: shown });
    },
    gap(reason, name) {
      result.gaps.push({ reason, name: name && shortenName(name) });
      if (name !== undefined) spend('members', 1);
    },
  };
  return { writer, result };
}

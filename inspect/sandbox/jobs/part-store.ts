import { createHash } from 'node:crypto';
import { appendFileSync, closeSync, mkdirSync, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../../../core/contract/limits';
import { OverBudget } from '../../failure';
import type { PartWriter } from '../../formats/format';
import { shortenName } from '../../paths';
import type { Unpacked, UnpackRequest } from '../protocol';

/** A name gives traits by its extension alone. */
function distinctNames(names: string[], known: string | undefined): string[] | undefined {
  const others = names.filter((name) => name !== known).map((name) => shortenName(name));
  const distinct = [...new Map(others.map((name) => [name.slice(name.indexOf('.')), name])).values()];
  if (distinct.length > LIMITS.listEntries) throw new Failure('limit_exceeded', 'A member has too many names.');
  return distinct.length > 0 ? distinct : undefined;
}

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
    async add(name, bytes, { declaredType, otherNames = [], ...role } = {}) {
      spend('members', 1);
      const stored = await store(bytes);
      result.parts.push({
        ...role,
        name: name && shortenName(name),
        otherNames: distinctNames(otherNames, name),
        stored: stored && { ...stored, declaredType: declaredType?.slice(0, LIMITS.filenameCharacters) },
      });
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

import * as z from 'zod';
import { expiryAttribute, Records } from '../aws/records';
import type { Table } from '../aws/table';
import { KEY_PREFIXES } from '../wiring/table-layout';
import { type ApiKey, type Keyring, keyringSchema } from './keys';

const pointerSchema = z.object({ accountId: z.string(), named: z.boolean().optional() });

/** Leads from a key's hash to its account. It grants nothing until the account or its keyring has the same hash. */
export type KeyPointer = z.infer<typeof pointerSchema>;

const keyringOf = (accountId: string) => ({ pk: KEY_PREFIXES.keyring + accountId, sk: 'keyring' });
const pointerOf = (hash: string) => ({ pk: KEY_PREFIXES.apiKey + hash, sk: 'key' });

export class KeyStore {
  private readonly keyrings: Records<Keyring>;

  /** A key never moves to another account, so this saves a read and cannot go stale. */
  private readonly pointers = new Map<string, KeyPointer>();

  constructor(private readonly table: Table) {
    this.keyrings = new Records(table, keyringSchema, ({ accountId }) => keyringOf(accountId));
  }

  async readPointer(hash: string): Promise<KeyPointer | undefined> {
    const pointer =
      this.pointers.get(hash) ?? pointerSchema.optional().parse(await this.table.get(pointerOf(hash)));
    if (pointer) this.pointers.set(hash, pointer);
    return pointer;
  }

  addPointer(hash: string, pointer: KeyPointer, expiresAt?: number): Promise<void> {
    return this.table.put({ ...pointerOf(hash), ...pointer, ...(expiresAt && expiryAttribute(expiresAt)) });
  }

  /** Only tidies up after a key that is already dead, so a failure is not worth failing for. */
  async discardPointer(hash: string): Promise<void> {
    await this.table.delete(pointerOf(hash)).catch(() => {});
  }

  async readNamed(accountId: string): Promise<ApiKey[]> {
    return (await this.keyrings.read(keyringOf(accountId)))?.keys ?? [];
  }

  async changeNamed(
    accountId: string,
    decide: (current: Keyring) => Keyring | undefined,
  ): Promise<Keyring | undefined> {
    const key = keyringOf(accountId);
    return this.keyrings.change(key, await this.keyrings.read(key), (current) =>
      decide(current ?? { accountId, keys: [] }),
    );
  }
}

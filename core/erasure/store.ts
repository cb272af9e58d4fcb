import * as z from 'zod';
import { Records } from '../aws/records';
import { dueAttributes, shardStreams } from '../aws/sharded-index';
import type { Table } from '../aws/table';
import { partitionOf } from '../search/term-index';
import { DUE_INDEX } from '../wiring/table-layout';

/** The request to erase the scans that are indexed under a subject's term, and were submitted up to a time. */
const subjectErasureSchema = z.object({ accountId: z.string(), term: z.string(), upTo: z.int() });

export type SubjectErasure = z.infer<typeof subjectErasureSchema>;

const SORT_KEY = 'erasure';
const keyOf = ({ accountId, term }: SubjectErasure) => ({ pk: partitionOf(accountId, term), sk: SORT_KEY });

/** A request is due at every sweep until it is done, and is then deleted. */
export class ErasureStore {
  private readonly records: Records<SubjectErasure>;

  constructor(private readonly table: Table) {
    this.records = new Records(table, subjectErasureSchema, (erasure) => ({
      ...keyOf(erasure),
      ...dueAttributes('erasures', erasure.term, 0),
    }));
  }

  request(erasure: SubjectErasure): Promise<SubjectErasure> {
    return this.records.change(keyOf(erasure), undefined, (current) =>
      current && current.upTo >= erasure.upTo ? current : erasure,
    );
  }

  /** It stays if it has been requested again meanwhile. */
  async finish(erasure: SubjectErasure): Promise<void> {
    await this.records.delete(keyOf(erasure), erasure);
  }

  /** One stream for each shard. */
  pending(): AsyncIterable<SubjectErasure>[] {
    const { records } = this;
    return shardStreams(this.table, DUE_INDEX, 'erasures', 1).map(async function* (keys) {
      for await (const pk of keys) {
        const erasure = await records.read({ pk, sk: SORT_KEY });
        if (erasure) yield erasure;
      }
    });
  }
}

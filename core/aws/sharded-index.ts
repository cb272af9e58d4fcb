import { DUE_INDEX, SHARD_COUNT } from '../wiring/table-layout';
import type { Item, Table } from './table';

/** Ids and hashes end in random characters, which spreads them evenly. */
export const shardOf = (group: string, id: string): string =>
  `${group}#${Number.parseInt(id.slice(-4), 36) % SHARD_COUNT}`;

export const shardsOf = (group: string): string[] =>
  Array.from({ length: SHARD_COUNT }, (_, shard) => `${group}#${shard}`);

export function dueAttributes(group: string, id: string, dueAt: number | undefined): Item {
  return dueAt === undefined ? {} : { [DUE_INDEX.partition]: shardOf(group, id), [DUE_INDEX.sort]: dueAt };
}

/** One stream of partition keys for each shard, longest overdue first. */
export function shardStreams(
  table: Table,
  index: { name: string; partition: string; sort: string },
  group: string,
  below: string | number,
): AsyncIterable<string>[] {
  return shardsOf(group).map(async function* (shard) {
    const items = table.query({
      IndexName: index.name,
      KeyConditionExpression: `${index.partition} = :shard AND ${index.sort} < :below`,
      ExpressionAttributeValues: { ':shard': shard, ':below': below },
      Limit: 500,
    });
    for await (const item of items) yield String(item.pk);
  });
}

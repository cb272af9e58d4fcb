import { setTimeout as sleep } from 'node:timers/promises';
import { ConditionalCheckFailedException } from '@aws-sdk/client-dynamodb';
import {
  BatchGetCommand,
  DeleteCommand,
  type DynamoDBDocumentClient,
  GetCommand,
  PutCommand,
  QueryCommand,
  type QueryCommandInput,
  ScanCommand,
  UpdateCommand,
  type UpdateCommandInput,
} from '@aws-sdk/lib-dynamodb';
import { RECORD_FORMAT, TABLE_KEYS } from '../wiring/table-layout';

export type ItemKey = { pk: string; sk: string };
export type Item = Record<string, unknown>;

/** The most that DynamoDB reads in one call. */
export const BATCH_KEYS = 100;

/** Undefined when the write's condition did not hold. */
async function ifAllowed<T>(write: Promise<T>): Promise<T | undefined> {
  try {
    return await write;
  } catch (error) {
    if (error instanceof ConditionalCheckFailedException) return undefined;
    throw error;
  }
}

function checkFormat(item: Item, latest: number): Item {
  if (typeof item.format !== 'number' || item.format > latest)
    throw new Error(`A stored record has format ${item.format}; upgrade Scangate to read it`);
  return item;
}

export class Table {
  constructor(
    private readonly client: DynamoDBDocumentClient,
    private readonly name: string,
  ) {}

  async get(key: ItemKey, latestFormat = RECORD_FORMAT): Promise<Item | undefined> {
    const { Item } = await this.client.send(
      new GetCommand({ TableName: this.name, Key: key, ConsistentRead: true }),
    );
    return Item && checkFormat(Item, latestFormat);
  }

  /** In any order, and without those that are not there. */
  async getMany(keys: ItemKey[], latestFormat: number): Promise<Item[]> {
    const items: Item[] = [];
    // What is too much for one answer comes back unprocessed. If all of it is throttled, the call throws.
    for (let Keys: Item[] = keys, round = 0; Keys.length > 0; round++) {
      if (round > 0) await sleep(Math.min(10 * 2 ** round, 200));
      const { Responses, UnprocessedKeys } = await this.client.send(
        new BatchGetCommand({ RequestItems: { [this.name]: { Keys, ConsistentRead: true } } }),
      );
      items.push(...(Responses?.[this.name] ?? []));
      Keys = UnprocessedKeys?.[this.name]?.Keys ?? [];
    }
    return items.map((item) => checkFormat(item, latestFormat));
  }

  async put(item: ItemKey & Item): Promise<void> {
    await this.client.send(
      new PutCommand({ TableName: this.name, Item: { ...item, format: RECORD_FORMAT } }),
    );
  }

  /** Writes only over that revision, or, without one, only where there is no item. */
  async replace(item: ItemKey & Item, revision: string | undefined, format: number): Promise<boolean> {
    const condition = revision
      ? { ConditionExpression: 'revision = :revision', ExpressionAttributeValues: { ':revision': revision } }
      : { ConditionExpression: 'attribute_not_exists(pk)' };
    const put = new PutCommand({
      TableName: this.name,
      Item: { ...item, format },
      ...condition,
    });
    return (await ifAllowed(this.client.send(put))) !== undefined;
  }

  /** The attributes that were asked for, or undefined when the condition did not hold. */
  async update(
    key: ItemKey,
    input: Omit<UpdateCommandInput, 'TableName' | 'Key'>,
  ): Promise<{ item: Item; wasRepeated: boolean } | undefined> {
    const output = await ifAllowed(
      this.client.send(new UpdateCommand({ TableName: this.name, Key: key, ...input })),
    );
    return output && { item: output.Attributes ?? {}, wasRepeated: (output.$metadata.attempts ?? 1) > 1 };
  }

  async delete(key: ItemKey): Promise<void> {
    await this.client.send(new DeleteCommand({ TableName: this.name, Key: key }));
  }

  /** False if the item stays, because this attribute has another value by now. */
  async deleteIf(key: ItemKey, name: string, value: string | number): Promise<boolean> {
    const condition = {
      ConditionExpression: `attribute_not_exists(pk) OR ${name} = :value`,
      ExpressionAttributeValues: { ':value': value },
    };
    const command = new DeleteCommand({ TableName: this.name, Key: key, ...condition });
    return (await ifAllowed(this.client.send(command))) !== undefined;
  }

  /** Reads a page at a time, for as long as the caller goes on. */
  async *query(input: Omit<QueryCommandInput, 'TableName'>): AsyncGenerator<Item> {
    let start: Item | undefined;
    do {
      const page = await this.client.send(
        new QueryCommand({ TableName: this.name, ...input, ExclusiveStartKey: start }),
      );
      yield* page.Items ?? [];
      start = page.LastEvaluatedKey;
    } while (start);
  }

  /** The items of one partition between two sort keys, the last first unless `isAscending`. Only the table itself reads consistently. */
  async *between(
    partition: string,
    { from, to, isAscending = false }: { from: string; to: string; isAscending?: boolean },
    pageSize?: number,
    index: { name?: string; partition: string; sort: string } = TABLE_KEYS,
  ): AsyncGenerator<Item> {
    if (from > to) return;
    yield* this.query({
      IndexName: index.name,
      KeyConditionExpression: `${index.partition} = :pk AND ${index.sort} BETWEEN :from AND :to`,
      ExpressionAttributeValues: { ':pk': partition, ':from': from, ':to': to },
      ScanIndexForward: isAscending,
      ConsistentRead: !index.name,
      Limit: pageSize,
    });
  }

  /** One page of a whole index. */
  async scanIndex(IndexName: string, start: Item | undefined, Limit: number) {
    const page = await this.client.send(
      new ScanCommand({ TableName: this.name, IndexName, ExclusiveStartKey: start, Limit }),
    );
    return { items: page.Items ?? [], next: page.LastEvaluatedKey };
  }

  /** Reads the whole table, so it is for the operator's commands only. */
  async *scanPrefix(prefix: string): AsyncGenerator<Item> {
    const filter = {
      FilterExpression: 'begins_with(pk, :prefix)',
      ExpressionAttributeValues: { ':prefix': prefix },
    };
    let start: Item | undefined;
    do {
      const page = await this.client.send(
        new ScanCommand({ TableName: this.name, ConsistentRead: true, ...filter, ExclusiveStartKey: start }),
      );
      yield* (page.Items ?? []).map((item) => checkFormat(item, RECORD_FORMAT));
      start = page.LastEvaluatedKey;
    } while (start);
  }
}

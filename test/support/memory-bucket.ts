import { Readable } from 'node:stream';
import { NoSuchKey, S3Client } from '@aws-sdk/client-s3';
import { DefinitionsStore } from '../../core/definitions/store';
import { bucketObjects } from '../../core/updaters/object-store';

/** A DefinitionsStore on a bucket in memory, which notes every call. */
export function memoryDefinitions(clock = Date.now) {
  const objects = new Map<string, { body: Buffer; at: Date }>();
  const calls: string[] = [];
  const answers = {
    PutObjectCommand: ({ Key, Body }) => objects.set(Key, { body: Buffer.from(Body), at: new Date(clock()) }),
    DeleteObjectCommand: ({ Key }) => objects.delete(Key),
    GetObjectCommand: ({ Key }) => {
      const body = objects.get(Key)?.body;
      if (!body) throw new NoSuchKey({ message: 'No such key', $metadata: {} });
      return {
        Body: Object.assign(Readable.from([body]), { transformToString: async () => String(body) }),
        ContentLength: body.length,
      };
    },
    ListObjectsV2Command: ({ Prefix }) => ({
      Contents: [...objects]
        .filter(([Key]) => Key.startsWith(Prefix))
        .map(([Key, { at }]) => ({ Key, LastModified: at })),
    }),
  };
  const s3 = new S3Client({});
  s3.middlewareStack.add(
    (_next, { commandName }) =>
      async ({ input }) => {
        calls.push(`${commandName.replace('Command', '')} ${input.Key ?? ''}`);
        return { output: answers[commandName](input), response: {} };
      },
    { step: 'initialize', priority: 'high' },
  );
  return { definitions: new DefinitionsStore(bucketObjects(s3, 'definitions')), objects, calls };
}

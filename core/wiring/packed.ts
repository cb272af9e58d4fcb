// Lists in an environment variable. Lambda allows 4 KB for all of a function's variables.
import { brotliCompressSync, brotliDecompressSync } from 'node:zlib';
import * as z from 'zod';

export const pack = (list: unknown[]): string => brotliCompressSync(JSON.stringify(list)).toString('base64');

export const packedList = <Item extends z.ZodType>(item: Item) =>
  z
    .string()
    .optional()
    .transform((packed): unknown =>
      packed ? JSON.parse(brotliDecompressSync(Buffer.from(packed, 'base64')).toString()) : [],
    )
    .pipe(z.array(item));

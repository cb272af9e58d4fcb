import { readFileSync } from 'node:fs';
import { decodeBuffer } from 'encoding-sniffer';
import { repeatedKey } from '../core/http/json-text';
import { quoted } from '../core/policy/parse';

/** As editors and PowerShell save it: a byte-order mark may name UTF-8 or UTF-16. */
export function readJsonFile(path: string): unknown {
  let json: string;
  let value: unknown;
  try {
    json = decodeBuffer(readFileSync(path), { transportLayerEncodingLabel: 'utf-8' });
    value = JSON.parse(json);
  } catch (error) {
    const trouble = error instanceof SyntaxError ? 'is not valid JSON' : 'cannot be read';
    throw new Error(`${path} ${trouble}: ${(error as Error).message}`);
  }
  const key = repeatedKey(json);
  if (key !== undefined) throw new Error(`${path} has the key ${quoted(key)} twice.`);
  return value;
}

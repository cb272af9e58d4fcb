// The flags that `scan` shares with other commands that call a service.

import { type Command, InvalidArgumentError } from 'commander';
import { SCAN_TYPES, type ScanType } from '../../core/contract/vocabulary';
import { onlyOnce } from '../only-once';

export function parseTypes(text: string): ScanType[] {
  const types = text.split(',').map((type) => type.trim()) as ScanType[];
  if (!types.every((type) => SCAN_TYPES.includes(type)))
    throw new InvalidArgumentError('Give virus, nsfw or virus,nsfw.');
  return types;
}

/** An unset shell variable must not turn the policy off. */
export function parsePolicy(text: string, earlier?: string): string {
  if (text.trim() === '') throw new InvalidArgumentError("Give a policy's name, a JSON file, or JSON.");
  return onlyOnce(text, earlier);
}

export const clientCommand = (program: Command, usage: string, description: string): Command =>
  program
    .command(usage)
    .description(description)
    .option('--url <url>', "the service's base URL (also SCANGATE_URL)")
    .option('--key <key>', 'the API key (also SCANGATE_API_KEY)')
    .option(
      '--data-dir <dir>',
      'without a URL, call the local service that runs on this folder',
      '.scangate',
    );

import { type Command, InvalidArgumentError } from 'commander';
import { LIMITS } from '../../core/contract/limits';
import { parseEmulatorAddress } from '../../local/endpoint-address';
import { onlyOnce } from '../only-once';
import { withExample } from '../operator-command';
import type { ServeFlags } from './run';

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}

function parseDelays(text: string): number[] {
  const delays = text.split(',').map((delay) => delay.trim());
  if (delays.length !== LIMITS.webhookAttempts - 1 || !delays.every((delay) => /^\d+$/.test(delay))) {
    throw new InvalidArgumentError('Give five whole numbers of seconds, such as 1,1,1,1,1.');
  }
  return delays.map(Number);
}

function parseEndpoint(text: string, earlier?: string): string {
  try {
    return parseEmulatorAddress(onlyOnce(text, earlier));
  } catch (error) {
    throw new InvalidArgumentError((error as Error).message);
  }
}

function parseBucket(text: string): string {
  const name = text.trim().replace(/^s3:\/\/|\/$/g, '');
  if (!/^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$/.test(name))
    throw new InvalidArgumentError(
      "Give one bucket's name: 3 to 63 lower-case letters, digits, dots and hyphens. Repeat --guard for more.",
    );
  return name;
}

const addBucket = (text: string, earlier: string[] = []): string[] => [
  ...new Set([...earlier, parseBucket(text)]),
];

/** A browser's address bar shows a slash after it. */
const addOrigin = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  text.trim().replace(/\/$/, ''),
];

export function addServeCommand(program: Command): void {
  const command = program
    .command('serve')
    .description('Run the whole service on this machine')
    .option('--port <number>', 'the loopback port to listen on; 0 takes a free one', parsePort, 8787)
    .option('--data-dir <dir>', 'where accounts, results and files are kept', '.scangate')
    .option('--offline', 'never download definitions or the text model (also SCANGATE_OFFLINE=1)')
    .option('--definitions <dir>', 'publish these ClamAV signature files, again whenever they change')
    .option('--no-text-model', 'judge toxicity by the fast, English-only pass, and download no model')
    .option(
      '--text-model-dir <dir>',
      "take the text model's files from this folder, in place of the hub",
      onlyOnce,
    )
    .option(
      '--patterns <file>',
      'a JSON list of your own patterns for personal data: {name, regex, near?}',
      onlyOnce,
    )
    .option('--policies <file>', 'a JSON file of policies by name, which a scan can then ask for', onlyOnce)
    .option(
      '--allow-private-urls',
      'let webhooks and URL scans reach private addresses, and loopback over plain HTTP',
    )
    .option(
      '--webhook-delays <seconds>',
      'the five waits between webhook attempts (default: 5,30,300,1800,7200)',
      parseDelays,
    )
    .option(
      '--aws-endpoint <url>',
      'run on LocalStack or moto, in place of the embedded emulators',
      parseEndpoint,
    )
    .option('--guard <bucket>', 'scan and tag what is put into this bucket there; can be repeated', addBucket)
    .option(
      '--promote <bucket>',
      'copy each allowed object of the guarded buckets to this one',
      (text, earlier?: string) => parseBucket(onlyOnce(text, earlier)),
    )
    .option(
      '--upload-origin <origin>',
      "let this origin's pages PUT to an upload_url; can be repeated",
      addOrigin,
    )
    .option(
      '--oidc <file>',
      'a JSON file of the provider that members sign in with: {issuer, clientId, clientSecret?}',
      onlyOnce,
    )
    .action(async (flags: ServeFlags) => {
      if (flags.promote && !flags.guard) command.error('error: --promote needs --guard.');
      if (flags.guard && !flags.awsEndpoint)
        command.error(
          'error: --guard needs --aws-endpoint with the address of LocalStack or moto, because the embedded emulators have no tags or events.',
        );
      await (await import('./run')).serve(flags);
    });
  withExample(command, 'scangate serve --offline --port 9000');
}

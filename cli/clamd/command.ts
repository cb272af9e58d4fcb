import { type Command, InvalidArgumentError, Option } from 'commander';
import { withExample } from '../operator-command';
import { clientCommand, parsePolicy, parseTypes } from '../scan/options';
import type { ClamdFlags, ListenAddress } from './run';

function parseAddress(text: string): ListenAddress {
  if (/[/\\]/.test(text) || /\.(sock|socket|ctl)$/.test(text)) return { path: text };
  const [, host = '127.0.0.1', port] = /^(?:\[?([^[\]]+?)\]?:)?(\d{1,5})$/.exec(text.trim()) ?? [];
  if (Number(port) <= 65_535) return { host, port: Number(port) };
  throw new InvalidArgumentError(
    "Give HOST:PORT, such as 127.0.0.1:3310, or a socket's path, such as ./clamd.sock.",
  );
}

export function addClamdCommand(program: Command): void {
  const command = clientCommand(
    program,
    'clamd',
    "Speak clamd's protocol, and have a service scan what is streamed in",
  )
    .addOption(
      new Option('--listen <address>', "HOST:PORT, or a Unix socket's path")
        .argParser(parseAddress)
        .default(parseAddress('3310'), '127.0.0.1:3310'),
    )
    .option('--policy <name|file|json>', 'answer OK only for what this policy allows', parsePolicy)
    .option(
      '--types <types>',
      'virus, nsfw (images and text), or both with a comma (default: virus)',
      parseTypes,
    )
    .action(async (flags: ClamdFlags) => (await import('./run')).serveClamd(flags));
  withExample(command, 'scangate clamd --listen /run/clamav/clamd.ctl --policy default');
}

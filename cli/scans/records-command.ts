import { type Command, Option } from 'commander';
import { onlyOnce } from '../only-once';
import { operatorCommand } from '../operator-command';

/** An operator needs no key. With one, the command calls the API as any program would. */
export function recordsCommand(
  parent: Command,
  usage: string,
  description: string,
  example: string,
): Command {
  const operatorOnly = ['stack', 'account'];
  return operatorCommand(parent, usage, description, example)
    .option(
      '--account <id>',
      "whose scans (default: the local service's first account, or the only one)",
      onlyOnce,
    )
    .addOption(
      new Option('--url <url>', 'call the API at this base URL (also SCANGATE_URL)').conflicts(operatorOnly),
    )
    .addOption(
      new Option('--key <key>', 'call the API with this key (also SCANGATE_API_KEY)').conflicts(operatorOnly),
    );
}

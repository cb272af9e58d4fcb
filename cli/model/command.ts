import { type Command, Option } from 'commander';
import { onlyOnce } from '../only-once';
import { connect, withExample } from '../operator-command';
import { printRecord } from '../terminal';

interface FetchFlags {
  from?: string;
  runtime: boolean;
  stack?: string;
  region?: string;
  json?: boolean;
}

export function addModelCommands(program: Command): void {
  const model = withExample(
    program.command('model').description('Get the multilingual model that judges text'),
    'scangate model fetch',
  );
  const fetch = model
    .command('fetch')
    .description("Put the model and its runtime in this user's cache, even with SCANGATE_OFFLINE set")
    .option('--from <dir>', "take the model's files from this folder, in place of the hub", onlyOnce)
    .addOption(
      new Option('--stack <name>', 'have this deployed stack fetch the model now instead').conflicts('from'),
    )
    .option('--region <region>', "the stack's region (default: your AWS configuration's)")
    .option('--json', 'print JSON')
    .option('--no-runtime', "leave out this machine's runtime, which a deployment does not need")
    .action(async ({ stack, region, ...flags }: FetchFlags) => {
      const { fetchIntoCache, fetchIntoStack } = await import('./actions');
      const record = stack
        ? await fetchIntoStack(await connect({ stack, region }))
        : await fetchIntoCache(flags);
      printRecord(record, flags);
    });
  withExample(fetch, 'scangate model fetch', 'scangate model fetch --from ./minilm');
}

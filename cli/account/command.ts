import { type Command, Option } from 'commander';
import { BILLINGS, type Billing } from '../../core/accounts/plans';
import { PLAN_NAMES, type PlanName } from '../../core/contract/vocabulary';
import { connect, type OperatorOptions, operatorCommand, withExample } from '../operator-command';
import { printRecord } from '../terminal';
import { updateConnection } from '../update-connection';

const accounts = () => import('../../core/accounts/manage-accounts');

export function addAccountCommands(program: Command): Command {
  const account = program.command('account').description('Manage accounts and their plans');
  withExample(account, 'scangate account create --name Acme --plan starter');

  operatorCommand(
    account,
    'create',
    'Create an account, and show its key this once',
    'scangate account create --name Acme --plan starter --stack Scangate',
  )
    .requiredOption('--name <name>', 'a name for people to know it by')
    .addOption(new Option('--plan <plan>', 'its plan').choices(PLAN_NAMES).default('free'))
    .addOption(new Option('--billing <billing>', 'how it is priced').choices(BILLINGS).default('monthly'))
    .action(async (options: OperatorOptions & { name: string; plan: PlanName; billing: Billing }) => {
      const operator = await connect(options);
      const { account: created, apiKey } = await (await accounts()).createAccount(operator, options);
      printRecord(
        {
          account_id: created.id,
          api_key: apiKey,
          webhook_secret: created.webhookSecret,
          base_url: operator.resources.BASE_URL,
        },
        options,
      );
    });

  operatorCommand(
    account,
    'rotate-key <account-id>',
    'Replace the default API key at once; for an overlap, see "scangate key"',
    'scangate account rotate-key acc_01J… --json',
  ).action(async (accountId: string, options: OperatorOptions) => {
    const operator = await connect(options);
    const { rotateKey } = await import('../../core/accounts/manage-keys');
    const apiKey = await rotateKey(operator, accountId);
    printRecord({ account_id: accountId, api_key: apiKey }, options);
    await updateConnection(operator, apiKey);
  });

  operatorCommand(
    account,
    'rotate-secret <account-id>',
    'Make a new webhook secret; the old one signs too for 24 hours',
    'scangate account rotate-secret acc_01J… --json',
  ).action(async (accountId: string, options: OperatorOptions) => {
    const operator = await connect(options);
    const secret = await (await accounts()).rotateWebhookSecret(operator, accountId);
    printRecord({ account_id: accountId, webhook_secret: secret }, options);
    await updateConnection(operator);
  });

  return account;
}

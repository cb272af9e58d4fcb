import { Argument, type Command, Option } from 'commander';
import { BILLINGS, type Billing } from '../../core/accounts/plans';
import { PLAN_NAMES, type PlanName } from '../../core/contract/vocabulary';
import { connect, type OperatorOptions, operatorCommand } from '../operator-command';
import { printTable } from '../terminal';
import { describeAccount, showAccount } from './summary';

const accounts = () => import('../../core/accounts/manage-accounts');

export function addAccountPlanCommands(account: Command): void {
  operatorCommand(account, 'list', 'List the accounts, with their usage', 'scangate account list').action(
    async (options: OperatorOptions) => {
      const operator = await connect(options);
      const { default: pMap } = await import('p-map');
      const all = await pMap(await operator.accounts.list(), (one) => describeAccount(operator, one), {
        concurrency: 16,
      });
      const brief = all.map(({ account_id, name, plan, scans_used, scans_quota, period_ends, disabled }) => ({
        ...{ account_id, plan, scans_used, scans_quota, period_ends, disabled, name },
      }));
      printTable(
        options.json ? all : brief,
        options,
        'There are no accounts. Make one with "scangate account create".',
      );
    },
  );

  operatorCommand(
    account,
    'show <account-id>',
    "Show an account's plan, usage and pending change",
    'scangate account show acc_01J…',
  ).action((accountId: string, options: OperatorOptions) =>
    showAccount(options, async (operator) => (await accounts()).readAccount(operator, accountId)),
  );

  operatorCommand(
    account,
    'set-plan <account-id>',
    "Change the plan: an upgrade at once, a downgrade at the period's end",
    'scangate account set-plan acc_01J… growth --billing annual',
  )
    .addArgument(
      new Argument('<plan>', 'the new plan; the present one withdraws a pending change').choices(PLAN_NAMES),
    )
    .addOption(new Option('--billing <billing>', 'how it is priced (default: as now)').choices(BILLINGS))
    .action((accountId: string, plan: PlanName, options: OperatorOptions & { billing?: Billing }) =>
      showAccount(options, async (operator) =>
        (await accounts()).setPlan(operator, accountId, { plan, billing: options.billing }),
      ),
    );

  operatorCommand(
    account,
    'cancel <account-id>',
    "Go back to the free plan at the period's end",
    'scangate account cancel acc_01J…',
  ).action((accountId: string, options: OperatorOptions) =>
    showAccount(options, async (operator) =>
      (await accounts()).setPlan(operator, accountId, { plan: 'free' }),
    ),
  );

  operatorCommand(
    account,
    'statement <account-id>',
    'Show what each ended period cost, in US cents, newest first',
    'scangate account statement acc_01J… --json',
  ).action(async (accountId: string, options: OperatorOptions) => {
    const operator = await connect(options);
    const { readStatements } = await import('../../core/accounts/report-usage');
    const statements = await readStatements(
      operator,
      await (await accounts()).readAccount(operator, accountId),
    );
    printTable(statements, options, 'No period has ended yet. "scangate account show" has the running one.');
  });
}

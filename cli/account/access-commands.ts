import { type Command, InvalidArgumentError } from 'commander';
import { isoTime, MINUTE_MS } from '../../core/time';
import { connect, type OperatorOptions, operatorCommand } from '../operator-command';
import { printRecord } from '../terminal';
import { showAccount } from './summary';

const MAX_LINK_MINUTES = 7 * 24 * 60;

function parseMinutes(text: string): number {
  const minutes = Number(text);
  if (Number.isInteger(minutes) && minutes >= 1 && minutes <= MAX_LINK_MINUTES) return minutes;
  throw new InvalidArgumentError(`It must be a whole number from 1 to ${MAX_LINK_MINUTES} (a week).`);
}

function parseBaseUrl(text: string): string {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol)) return (url.origin + url.pathname).replace(/\/+$/, '');
  throw new InvalidArgumentError(
    'It must be the address that /v1 is under, such as https://scan.example.com.',
  );
}

export function addAccountAccessCommands(account: Command): void {
  operatorCommand(
    account,
    'login-link [account-id]',
    "Make a link that signs in to the dashboard once (default: the local service's own account)",
    'scangate account login-link acc_01J… --stack Scangate',
  )
    .option('--member <email>', 'sign in as this member (default: as an admin)')
    .option('--minutes <n>', 'how long the link can be used', parseMinutes, 60)
    .option('--base-url <url>', "a custom domain's address (default: the service's own)", parseBaseUrl)
    .action(
      async (
        named: string | undefined,
        options: OperatorOptions & { minutes: number; baseUrl?: string; member?: string },
      ) => {
        const { resources, clients, folder } = await connect(options);
        const accountId = named ?? folder?.read('connection.json')?.account_id;
        if (!accountId)
          throw new Error('Name the account to sign in to. "scangate account list" shows their ids.');
        const { createSignInServices } = await import('../../core/accounts/sign-in-store');
        const { createLoginLink } = await import('../../core/accounts/sign-in');
        const { url, validUntil } = await createLoginLink(
          createSignInServices(resources, clients),
          accountId,
          {
            baseUrl: options.baseUrl ?? resources.BASE_URL,
            lifetimeMs: options.minutes * MINUTE_MS,
            needsClick: true,
            email: options.member,
          },
        );
        printRecord({ account_id: accountId, url, expires_at: isoTime(validUntil) }, options);
      },
    );

  const switches = [
    ['disable', true, "Refuse an account's keys, and end its dashboard sessions and links"],
    ['enable', false, "Accept a disabled account's keys again"],
  ] as const;
  for (const [name, disabled, description] of switches) {
    operatorCommand(account, `${name} <account-id>`, description, `scangate account ${name} acc_01J…`).action(
      async (accountId: string, options: OperatorOptions) => {
        const { setDisabled } = await import('../../core/accounts/manage-accounts');
        await showAccount(options, (operator) => setDisabled(operator, accountId, disabled));
      },
    );
  }
}
